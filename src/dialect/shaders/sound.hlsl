// Each pixel is a sample, 2,100 to a row.
float4 main(float4 pixel : SV_Position) : SV_Target {
    int index = int(pixel.y) * 2100 + int(pixel.x);
    return float4(0.5 + 0.5 * mainSound(float(index / 44100) + float(index % 44100) / 44100.0), 0.0, 1.0);
}
