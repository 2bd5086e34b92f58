"""What a checkout holds: libraries, examples, CMake targets and include paths."""
