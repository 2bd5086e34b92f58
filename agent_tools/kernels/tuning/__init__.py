"""`tune`: tries tile shapes and swizzles on a matmul example."""
