
;
xPlaceholder*
dtype0*
shape:ÿÿÿÿÿÿÿÿÿ
2
	LeakyRelu	LeakyRelux*
T0*
alpha%ÍÌÌ=
4
LeakyRelu_1	LeakyRelux*
T0*
alpha%ÍÌL>
+
subSub	LeakyReluLeakyRelu_1*
T0

yIdentitysub*
T0"Ñ