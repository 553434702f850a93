
;
xPlaceholder*
dtype0*
shape:ÿÿÿÿÿÿÿÿÿ
:
ConstConst*
dtype0*
valueB"_ƒ?Ë¨¹?
>
CheckNumericsCheckNumericsConst*
T0*
messagew
%
mulMulxCheckNumerics*
T0

yIdentitymul*
T0"Ñ