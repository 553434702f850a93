
2
c0/x0Placeholder*
dtype0*
shape:(
>
c0/CastCastc0/x0*

DstT0*

SrcT0*
Truncate(
"
c0/yIdentityc0/Cast*
T0"Ñ