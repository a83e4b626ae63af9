# Every test runs on Linux. Windows and macOS lint their own code, and draw the presets with a software driver.
name: test
on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: rustup default 1.95 && rustup target add x86_64-pc-windows-gnu
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run

  windows:
    runs-on: windows-latest
    timeout-minutes: 45
    env:
      GALLIUM_DRIVER: llvmpipe
    steps:
      - uses: actions/checkout@v4
      - run: rustup default 1.95 && rustup component add clippy
      - run: cargo clippy --locked --all-features -- -D warnings
      - run: cargo build --locked
      - name: Check that the program asks for the fast GPU
        run: |
          llvm-readobj --coff-exports target/debug/shaderpad.exe >exports.txt
          grep NvOptimusEnablement exports.txt
          grep AmdPowerXpressRequestHighPerformance exports.txt
      - name: Put Mesa beside the program, since the runner has no GPU
        run: |
          C:/msys64/usr/bin/pacman -Sy --noconfirm mingw-w64-ucrt-x86_64-mesa
          cp C:/msys64/ucrt64/bin/*.dll target/debug
      - run: target/debug/shaderpad doctor
      # PowerShell leaves the wildcard to the program.
      - run: target/debug/shaderpad.exe test projects/*.toml --timeout 120
        shell: pwsh

  macos:
    runs-on: macos-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: rustup default 1.95 && rustup component add clippy
      - run: cargo clippy --locked --all-features -- -D warnings
      - run: cargo build --locked
      - run: target/debug/shaderpad doctor
      # The references are Mesa's, and Apple's renderer may rasterise differently.
      - name: Draw the presets that need no compute shader
        run: grep -L '^compute *=' projects/*.toml | xargs -n 1 target/debug/shaderpad render --size 160x90 -o preset.png
