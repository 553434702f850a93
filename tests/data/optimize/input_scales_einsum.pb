
H
xPlaceholder*
dtype0*)
shape :ÿÿÿÿÿÿÿÿÿÿÿÿÿÿÿÿÿÿ
:
ConstConst*
dtype0*
valueB"_ƒ?Ë¨¹?

mulMulxConst*
T0
H
Const_1Const*
dtype0*)
value B"í?Ÿ<?)¦?I„Š?
R
einsum/EinsumEinsummulConst_1*
N*
T0*
equationabc,dc->abd
%
yIdentityeinsum/Einsum*
T0"Ñ