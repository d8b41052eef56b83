"""TIK: kernels written instruction by instruction, on the DSL's IR and passes."""
