
;
c0/x0Placeholder*
dtype0*
shape:ÿÿÿÿÿÿÿÿÿ
;
c0/x1Placeholder*
dtype0*
shape:ÿÿÿÿÿÿÿÿÿ
;
c0/x2Placeholder*
dtype0*
shape:ÿÿÿÿÿÿÿÿÿ
2
c0/x3Placeholder*
dtype0*
shape:

c0/RaggedGatherRaggedGatherc0/x2c0/x1c0/x0c0/x3*
OUTPUT_RAGGED_RANK*
PARAMS_RAGGED_RANK*
Tindices0*
Tsplits0*
Tvalues0
*
c0/yIdentityc0/RaggedGather*
T0
.
c0/y_1Identityc0/RaggedGather:1*
T0
.
c0/y_2Identityc0/RaggedGather:2*
T0"Ñ