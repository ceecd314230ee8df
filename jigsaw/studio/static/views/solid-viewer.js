// A small WebGL2 viewer: one mesh, a picture, two lights and an orbiting camera.
import { h } from "../parts/dom.js";
import { gestures, steering } from "../parts/steering.js";
import { clamp } from "/play/shapes.js";

const VERTEX = `#version 300 es
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
layout(location = 3) in vec2 center;
uniform vec2 angles, lens, crop, shift;
uniform float away, spread, lift, dot_size;
out vec3 facing;
out vec2 place;

vec3 orbit(vec3 p) {
  vec2 c = cos(angles), s = sin(angles);
  p = vec3(c.x * p.x + s.x * p.z, p.y, c.x * p.z - s.x * p.x);
  return vec3(p.x, c.y * p.y - s.y * p.z, s.y * p.y + c.y * p.z);
}

void main() {
  vec3 p = orbit(position + vec3(center.x, 0, center.y) * (1.0 + spread) - vec3(0, lift, 0)) / away;
  float depth = 1.0 - p.z, near = 0.02, far = 30.0;
  gl_Position = vec4((p.xy + shift / away) * lens, (depth * (far + near) - 2.0 * far * near) / (far - near), depth);
  gl_PointSize = dot_size;
  facing = orbit(normal);
  place = 0.5 + (uv - 0.5) * crop;
}`;

const FRAGMENT = `#version 300 es
precision highp float;
uniform sampler2D picture;
uniform vec4 color;
uniform bool textured, lit;
in vec3 facing;
in vec2 place;
out vec4 pixel;

void main() {
  vec3 n = normalize(gl_FrontFacing ? facing : -facing), key = normalize(vec3(-0.45, 0.7, 0.6));
  vec3 base = pow(textured ? texture(picture, place).rgb : color.rgb, vec3(2.2));
  float light = 0.2 + 0.8 * max(dot(n, key), 0.0) + 0.25 * max(dot(n, normalize(vec3(0.7, -0.2, 0.6))), 0.0);
  float gloss = 0.06 * pow(max(dot(n, normalize(key + vec3(0, 0, 1))), 0.0), 60.0);
  pixel = vec4(lit ? pow(base * light + gloss, vec3(1.0 / 2.2)) : color.rgb, 1) * color.a;
}`;

const [BLANK, CARDBOARD] = [
  [0.93, 0.89, 0.8, 1],
  [0.76, 0.64, 0.47, 1],
];
const [INK, AMBER] = [
  [0.06, 0.09, 0.1, 0.8],
  [1, 0.78, 0.35, 1],
];
const FOCAL = 3.2;
const FILLED = 0.92; // of the view
const home = () => ({ yaw: -0.35, pitch: 0.85, zoom: 1, shift: [0, 0] });

export class Viewer {
  #canvas = h("canvas.viewport", {
    tabindex: 0,
    role: "img",
    "aria-label": "The solid. Arrow keys orbit it; plus and minus zoom.",
  });
  #gl = this.#canvas.getContext("webgl2");
  #camera = home();
  #look = {};
  #buffers = {};
  #program;
  #mesh;
  #image = null;
  #textured = false;
  #scheduled = false;

  constructor() {
    if (!this.#gl) {
      this.nodes = h(
        "p.empty",
        "This view needs WebGL2, which this browser has turned off. A GLB download holds the same meshes.",
      );
      return;
    }
    const move = (dx, dy, event) => {
      const camera = this.#camera;
      const slide = this.#radius / camera.zoom / (this.#canvas.clientHeight / 2);
      if (event.shiftKey) this.#aim({ shift: [camera.shift[0] + dx * slide, camera.shift[1] - dy * slide] });
      else this.#aim({ yaw: camera.yaw + dx / 160, pitch: clamp(camera.pitch + dy / 160, -1.57, 1.57) });
    };
    const zoom = (factor) => this.#aim({ zoom: clamp(this.#camera.zoom * factor, 0.4, 30) });
    gestures(this.#canvas, move, zoom);
    this.nodes = [this.#canvas, steering(this.#canvas, move, zoom, () => this.#aim(home()))];
    new ResizeObserver(() => this.#schedule()).observe(this.#canvas);
    this.#canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
    this.#canvas.addEventListener("webglcontextrestored", () => {
      this.#prepare();
      this.#sendMesh();
      this.#sendPicture();
    });
    this.#prepare();
  }

  show(mesh, picture) {
    if (!this.#gl) return;
    if (this.#mesh && (mesh.piece === null) !== (this.#mesh.piece === null)) this.#camera = home();
    this.#mesh = mesh;
    this.#sendMesh();
    if (picture === (this.#image?.getAttribute("src") ?? null)) return;
    this.#textured = false;
    this.#image = picture && h("img", { src: picture, onload: () => this.#sendPicture() });
  }

  /** {wireframe, picture, spread} */
  look(look) {
    this.#look = look;
    this.#schedule();
  }

  get #spread() {
    return this.#mesh?.piece === null ? clamp(this.#look.spread, 0, 3) : 0;
  }

  get #radius() {
    return (Math.hypot(...(this.#mesh?.extent ?? [1])) / 2) * (1 + this.#spread);
  }

  /** The longest lens, in pixels, through which every corner of the mesh's box is seen from the camera's home. */
  #fittingLens(width, height) {
    const { yaw, pitch } = home();
    const [right, down, up] = this.#mesh.extent.map(
      (side) => ((side / 2) * (1 + this.#spread)) / (FOCAL * this.#radius),
    );
    const corners = [-1, 1].flatMap((x) => [-1, 1].flatMap((y) => [-1, 1].map((z) => [x * right, y * up, z * down])));
    const lenses = corners.flatMap(([x, y, z]) => {
      const [across, along] = [Math.cos(yaw) * x + Math.sin(yaw) * z, Math.cos(yaw) * z - Math.sin(yaw) * x];
      const [rise, depth] = [
        Math.cos(pitch) * y - Math.sin(pitch) * along,
        1 - Math.sin(pitch) * y - Math.cos(pitch) * along,
      ];
      return [(width * depth) / Math.abs(across), (height * depth) / Math.abs(rise)];
    });
    return FILLED * Math.min(...lenses);
  }

  #aim(changes) {
    Object.assign(this.#camera, changes);
    this.#schedule();
  }

  #prepare() {
    const gl = this.#gl;
    this.#program = gl.createProgram();
    for (const [kind, source] of [
      [gl.VERTEX_SHADER, VERTEX],
      [gl.FRAGMENT_SHADER, FRAGMENT],
    ]) {
      const shader = gl.createShader(kind);
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      gl.attachShader(this.#program, shader);
    }
    gl.linkProgram(this.#program);
    gl.useProgram(this.#program);
    for (const name of ["vertices", "front", "body", "rim", "wires"]) this.#buffers[name] = gl.createBuffer();
    gl.bindBuffer(gl.ARRAY_BUFFER, this.#buffers.vertices);
    [
      [3, 0],
      [3, 3],
      [2, 6],
      [2, 8],
    ].forEach(([size, offset], location) => {
      gl.enableVertexAttribArray(location);
      gl.vertexAttribPointer(location, size, gl.FLOAT, false, 40, 4 * offset);
    });
    gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, 1, 1, 0, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR_MIPMAP_LINEAR);
    for (const wrap of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T]) gl.texParameteri(gl.TEXTURE_2D, wrap, gl.CLAMP_TO_EDGE);
    for (const feature of [gl.DEPTH_TEST, gl.POLYGON_OFFSET_FILL, gl.BLEND]) gl.enable(feature);
    gl.polygonOffset(1.5, 4); // faces give way to the lines that lie on them
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
  }

  #sendMesh() {
    const gl = this.#gl;
    for (const [name, array] of Object.entries(this.#mesh?.arrays ?? {})) {
      const target = name === "vertices" ? gl.ARRAY_BUFFER : gl.ELEMENT_ARRAY_BUFFER;
      gl.bindBuffer(target, this.#buffers[name]);
      gl.bufferData(target, array, gl.STATIC_DRAW);
    }
    this.#schedule();
  }

  #sendPicture() {
    const gl = this.#gl;
    if (!this.#image?.naturalWidth) return;
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, this.#image);
    gl.generateMipmap(gl.TEXTURE_2D);
    this.#textured = true;
    this.#schedule();
  }

  #schedule() {
    if (this.#scheduled) return;
    this.#scheduled = true;
    requestAnimationFrame(() => {
      this.#scheduled = false;
      if (this.#mesh && this.#canvas.clientWidth) this.#draw();
    });
  }

  #draw() {
    const [gl, canvas, camera, { arrays, extent, size }] = [this.#gl, this.#canvas, this.#camera, this.#mesh];
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) =>
      Math.round(side * devicePixelRatio),
    );
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    gl.viewport(0, 0, width, height);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);

    const set = (name, ...values) =>
      gl[`uniform${values.length}f`](gl.getUniformLocation(this.#program, name), ...values);
    const textured = this.#textured && Boolean(this.#look.picture);
    const excess = textured ? (this.#image.naturalWidth / this.#image.naturalHeight) * (size[1] / size[0]) : 1;
    const lens = camera.zoom * this.#fittingLens(width, height);
    set("angles", camera.yaw, camera.pitch);
    set("lens", lens / width, lens / height);
    set("shift", ...camera.shift);
    set("away", FOCAL * this.#radius);
    set("spread", this.#spread);
    set("lift", extent[2] / 2);
    set("dot_size", (this.#mesh.piece === null ? 1 : 4) * devicePixelRatio);
    set("crop", Math.min(1 / excess, 1), Math.min(excess, 1));

    const draw = (name, mode, color, withPicture = false) => {
      set("color", ...color);
      set("lit", mode === gl.TRIANGLES);
      set("textured", withPicture);
      gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, this.#buffers[name]);
      if (arrays[name].length) gl.drawElements(mode, arrays[name].length, gl.UNSIGNED_INT, 0);
    };
    draw("front", gl.TRIANGLES, BLANK, textured);
    draw("body", gl.TRIANGLES, CARDBOARD);
    if (!arrays.front.length) for (const mode of [gl.LINES, gl.POINTS]) draw("rim", mode, AMBER);
    else if (this.#look.wireframe) draw("wires", gl.LINES, INK);
    else draw("rim", gl.LINES, INK.with(3, 0.5));
  }
}
