"""What stands between an example and Ascend 950."""
