// The data that `shaderpad convert` writes into a page. Members marked "player" are added when the page runs.

/** The name of a WebGL function, then its arguments. A string stands for the constant of that name. */
type Call = [string, ...unknown[]];
/** The name of one of `feeds`, and its argument. */
type Feed = [string, any?];
/** The start and the length of some bytes of `Page.binary`. */
type Bytes = [number, number];
type Numbers = number[];

interface Page {
  credit: string[];
  notices: string[];
  /** The picture's size, unless it fills the window. */
  size: Numbers | null;
  moves: boolean;
  /** Where the clock loops. */
  duration: number | null;
  keepsState: boolean;
  extensions: string[];
  controls: Control[];
  cameras: Camera[];
  programs: Program[];
  buffers: VertexBuffer[];
  meshes: Mesh[];
  textures: Texture[];
  /** The screen comes first. It is null if passes draw straight into the canvas. So is each that is a buffer. */
  targets: Target[];
  passes: Pass[];
  /** Deflated, in Base64. */
  binary: string;
  /** The start, the length and the stride of each run of it in which a byte is its difference from an earlier one. */
  differences: Numbers[];
  /** Each in Base64. */
  files: string[];
}

interface Control {
  name: string;
  value: Numbers;
  scalar: "bool" | "int" | "uint" | "float";
  columns: number;
  range: [number, number] | null;
  isColor: boolean;
  isMomentary: boolean;
  /** Whether the panel shows it. */
  isListed?: boolean;
  appearance?: { options: [string, number][]; group: string | null; log: boolean; direction: boolean };
  /** It follows this until it is tuned. */
  track?: Track;
}

interface Track {
  /** After how long it repeats. */
  period: number | null;
  first: Numbers;
  last: Numbers;
  /** Each is a polynomial in the share of the way from its start to its end, lowest power first. */
  pieces: { start: number; end: number; cubic: Numbers[] }[];
  /** The time of the last keyframe. */
  end: number;
}

interface Camera {
  kind: "2d" | "perspective" | "orthographic";
  eye: Feed;
  look_at: Feed;
  zoom: Feed;
  /** In degrees. */
  fov: Feed | null;
  near: Feed | null;
  far: Feed | null;
  /** The centre and the radius of all that is drawn. */
  scene: [Numbers, number];
  /** Of the first pass that draws through it. */
  size: Feed;
  isSteered: boolean;
}

interface Program {
  /** The vertex and the fragment stage. */
  stages: string[];
  locations: [number, string][];
  capturesPosition?: boolean;
  /** player */
  linked: WebGLProgram;
  /** player */
  uniforms: Map<string, WebGLUniformLocation | null>;
}

/** With neither, the player computes it. */
interface VertexBuffer {
  numbers?: Numbers;
  bytes?: Bytes;
  /** player */
  uploaded: WebGLBuffer;
}

interface Pass {
  repeat: number;
  layers: number;
  /** Made once, before a pass that draws into the canvas. */
  prelude?: Call[];
  /** Made before each iteration and layer. */
  clears: Call[];
  draws: Draw[];
  offscreen?: Offscreen;
}

interface Offscreen {
  /** None for the canvas. */
  outputs: number[];
  /** The targets to clear first. */
  resets: number[];
  /** The outputs that it also samples. */
  pingPongs: { target: number; isCovered: boolean }[];
  once: boolean;
  /** If given, it is run again only when one of these controls or a size changes. */
  controls: number[] | null;
  isOnScreen: boolean;
  isSound: boolean;
  writesState: boolean;
}

interface Uniform {
  name: string;
  setter: string;
  count: number;
  feed: Feed;
}

interface Draw {
  program: number;
  uniforms: Uniform[];
  /** The members of the uniform blocks that no buffer feeds. */
  members?: Uniform[];
  blocks?: { name: string; bytes: Bytes }[];
  /** One with no buffer is a constant. */
  inputs: { buffer?: number; calls: Call[] }[];
  before: Call[];
  after: Call[];
  calls: DrawCall[];
  camera?: number | null;
  intoCube?: boolean;
  inPixels?: boolean;
  placement?: Placement;
  wireframe?: { cull: "none" | "back" | "front"; usesPolygonMode: boolean };
  /** player */
  vertexArray: WebGLVertexArrayObject;
}

interface Placement {
  mesh: number;
  position: Feed;
  rotation: Feed;
  scale: Feed;
  instances: Feed;
  maxInstances: number;
}

interface DrawCall {
  mode: string;
  first: number;
  count: number;
  textures?: TextureBinding[];
  /** The factors of its material. */
  uniforms?: Uniform[];
  /** Those that are members of uniform blocks. */
  members?: Uniform[];
  /** Such calls come last, the farthest first. */
  blended?: { part: number; centre: Numbers };
}

interface TextureBinding {
  unit: number;
  provider: "texture" | "target" | "depth";
  index: number;
  /** A constant for each of `SAMPLER_PARAMETERS`. */
  sampler: string[];
  usesMipmaps: boolean;
}

interface Mesh {
  indices?: Bytes;
  /** How many, if each four vertices are one. */
  quads?: number;
  /** The buffer of each attribute that the player computes. */
  computed: Record<string, number>;
  moves: boolean;
  lines?: { columns: number; rows: number; width: number };
  sprites?: Sprites;
  rig?: Rig;
}

interface Sprites {
  looks: { frames: Bytes; fps: number; flip: boolean[]; area: Numbers | null; isScattered: boolean }[];
  /** Floats: the look, then place, half size, velocity, rotation, spin and phase. */
  copies: Bytes;
}

interface Rig {
  root: Numbers;
  nodes: RigNode[];
  joints: { node: number; inverseBind: Numbers }[];
  weights: Numbers;
  duration: number;
  channels: Channel[];
  parts: RigPart[];
  /** Floats: position, normal, uv, colour and tangent. */
  unposed: Bytes;
}

interface RigNode {
  parent: number | null;
  translation: Numbers;
  rotation: Numbers;
  scale: Numbers;
  matrix: Numbers | null;
}

interface Channel {
  property: "translation" | "rotation" | "scale" | "weights";
  /** Of the node, or of the first weight. */
  index: number;
  count: number;
  interpolation: "step" | "linear" | "spline";
  times: Bytes;
  values: Bytes;
}

interface RigPart {
  vertices: [number, number];
  centre: Numbers;
  isFlat: boolean;
  /** The offsets are of positions, normals and tangents. Each may be empty. */
  targets: { weight: number; offsets: Bytes[] }[];
  joint?: number;
  /** Floats: a joint and its weight. */
  skin?: { perVertex: number; influences: Bytes };
}

/** Either a file for each layer, or the texels of each mip level. */
interface StoredImage {
  files?: number[];
  isFlipped?: boolean;
  levels?: Bytes[];
  /** player */
  bitmaps?: ImageBitmap[];
}

interface Texture {
  binding: string;
  format: string;
  component: string;
  size: Numbers;
  levels: number;
  image?: StoredImage;
  keyboard?: { isRedOnly: boolean };
  sound?: Sound;
  /** When each frame begins. With it comes `video` or `frames`. */
  clip?: { starts: Numbers; rounding: number; seconds: number };
  video?: { file: number; type: string; isFlipped: boolean };
  frames?: StoredImage[];
  /** player */
  uploaded: GpuTexture;
  /** player: what tells the image that it holds from others. */
  shown?: unknown;
}

interface Sound {
  rate: number;
  length: number;
  spectrum: "decibels" | "linear";
  isRedOnly: boolean;
  isHeard?: boolean;
  file?: number;
  /** Left and right, in 16 bits. */
  samples?: Bytes;
  /** For `bass` and the like: two floats for each sixtieth of a second, at its start and at its end. */
  rhythm: Record<string, Bytes>;
}

interface Target {
  binding: string;
  format: string;
  size: Feed;
  samples: number;
  hasMipmaps: boolean;
  isDepth: boolean;
  isResolved: boolean;
  isState: boolean;
  isSound: boolean;
  clear: Call;
}

interface GpuTexture {
  name: WebGLTexture;
  binding: number;
  hasStaleMipmaps: boolean;
}

/** What a frame is a function of. */
interface Inputs {
  picture: Numbers;
  time: number;
  delta: number;
  frame: number;
  /** False for the frames of `pixels`, which owe nothing to the viewer. */
  isLive: boolean;
  /** False for a frame on the way to the one that is asked for. */
  isShown: boolean;
  /** False if the state has already been moved on to this frame. */
  advances: boolean;
  /** Where the button is held, in a frame that is not live. */
  mouse?: Numbers;
}

/** One draw in one iteration and layer of a pass. */
interface Run extends Inputs {
  size: Numbers;
  iteration: number;
  layer: number;
  draw: Draw;
  transforms?: Transforms;
}

interface Transforms {
  model: Numbers;
  view: Numbers;
  projection: Numbers;
  eye: Numbers;
  lookAt: Numbers;
}

interface PixelsOptions {
  size?: Numbers;
  time?: number;
  fps?: number;
  mouse?: Numbers;
}

interface Window {
  shaderpad: {
    ready: Promise<void>;
    set(name: string, value: ArrayLike<number | boolean> | number | boolean): void;
    pixels(options?: PixelsOptions): Promise<Uint8Array>;
  };
}
