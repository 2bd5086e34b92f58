"""Lists and checks skills, and installs ours into agents."""
