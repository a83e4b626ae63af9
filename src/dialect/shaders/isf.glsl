// What an ISF host gives to both stages.
uniform vec2 RENDERSIZE;
uniform float TIME, TIMEDELTA;
uniform vec4 DATE;
uniform int FRAMEINDEX;
varying vec2 isf_FragNormCoord;

#define vv_FragNormCoord isf_FragNormCoord
#define IMG_SIZE(image) vec2(textureSize(image, 0))
#define IMG_NORM_PIXEL texture2D
#define IMG_PIXEL(image, pixel) texture2D(image, (pixel) / IMG_SIZE(image))
#define IMG_THIS_NORM_PIXEL(image) texture2D(image, isf_FragNormCoord)
#define IMG_THIS_PIXEL IMG_THIS_NORM_PIXEL
