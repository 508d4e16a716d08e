"""What generated code stands on: Infra and Web IDL semantics, the host, graph execution and kernels.

Internal, apart from the names that `webnn_ref` exports.
"""
