import {
  AmbientLight,
  BufferGeometry,
  DataTexture,
  LinearFilter,
  Mesh,
  MeshLambertMaterial,
  PerspectiveCamera,
  Points,
  PointsMaterial,
  Scene,
  SphereGeometry,
  Vector3,
  WebGLRenderer,
} from "three";

const renderer = new WebGLRenderer();
document.body.append(renderer.domElement);

/** Still points on a shell in low orbit, turned as one, seen from where the console starts. */
function show({ count, width, height, withEarth }) {
  renderer.setSize(width, height);
  const camera = new PerspectiveCamera(40, width / height, 0.1, 100);
  camera.position.z = 3.8;
  const places = Array.from({ length: count }, () =>
    new Vector3().randomDirection().multiplyScalar(1.09),
  );
  const scene = new Scene().add(
    new Points(
      new BufferGeometry().setFromPoints(places),
      new PointsMaterial({ size: 2, sizeAttenuation: false }),
    ),
  );
  if (withEarth) {
    const map = new DataTexture(new Uint8Array(4 * 4096 * 2048).fill(90), 4096, 2048);
    Object.assign(map, { minFilter: LinearFilter, needsUpdate: true });
    const earth = new Mesh(new SphereGeometry(1, 64, 32), new MeshLambertMaterial({ map }));
    scene.add(earth, new AmbientLight());
  }
  let painted_ms = 0;
  renderer.setAnimationLoop((time_ms) => {
    // At the console's pace. Any faster, a frame would also wait for the last one to be shown.
    if (time_ms - painted_ms < 100) return;
    painted_ms = time_ms;
    scene.rotation.y = time_ms / 1500;
    renderer.render(scene, camera);
  });
}

window.subpoint = { ready: Promise.resolve(), show };
