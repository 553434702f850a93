
;
xPlaceholder*
dtype0*
shape:ÿÿÿÿÿÿÿÿÿ

NegNegx*
T0
 
IdentityIdentityx*
T0

TanhTanhIdentity*
T0
+
StopGradientStopGradientTanh*
T0
6
	IdentityN	IdentityNNegStopGradient*
T
2
#
yIdentityIdentityN:1*
T0"Ñ