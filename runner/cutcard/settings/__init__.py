"""Read YAML into typed values that know their lines. It knows no league."""
