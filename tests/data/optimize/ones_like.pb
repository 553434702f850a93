
.
xPlaceholder*
dtype0*
shape:
 
OnesLikeOnesLikex*
T0
 
subSubOnesLikex*
T0

yIdentitysub*
T0"Ñ