"""What C++ types mean, and which specializations they choose, worked out without a compiler."""
