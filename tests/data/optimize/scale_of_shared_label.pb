
H
xPlaceholder*
dtype0*)
shape :ÿÿÿÿÿÿÿÿÿÿÿÿÿÿÿÿÿÿ
N
ConstConst*
dtype0*1
value(B&"_ƒ?Ë¨¹?¥ç$?Xm¹?0ÔO?_l?
O
einsum/EinsumEinsumxConst*
N*
T0*
equationabc,dc->abdc
<
Const_1Const*
dtype0*
valueB"í?Ÿ<?
+
mulMuleinsum/EinsumConst_1*
T0

yIdentitymul*
T0"Ñ