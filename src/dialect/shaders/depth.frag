// For a pass that needs only depth.
void main() {}
