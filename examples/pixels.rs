fn main() -> Result<(), shaderpad::Error> {
    let mut sketch = shaderpad::Sketch::open("projects/grid.toml")?;
    sketch.set("uBackground", &[0.0, 0.2, 0.4])?;
    let pixels = sketch.pixels([640, 360], 0.0)?;
    println!("the top left pixel of {} is {:?}", pixels.len(), pixels[0]);
    Ok(())
}
