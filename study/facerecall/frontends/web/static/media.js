// A video exposure, and the beeps of the check of the sound.

import { make } from "./elements.js";
import { event } from "./timing.js";
import { words } from "./words.js";

const TWO_FRAMES = 0.024;

export function player(kind, blob) {
  const src = URL.createObjectURL(blob);
  return make(kind, { src, preload: "auto", playsInline: true, disablePictureInPicture: true });
}

export function beeps(encoded) {
  const bytes = Uint8Array.from(atob(encoded), (character) => character.charCodeAt(0));
  return Object.assign(player("audio", new Blob([bytes], { type: "audio/mp4" })), { loop: true });
}

export function discard(media) {
  media.onpause = null;
  media.pause();
  URL.revokeObjectURL(media.src);
}

// Call it within a click. Safari then lets the video start later, with its sound.
export function permit(video) {
  video.play().catch(() => {});
  video.pause();
}

// Returns whether it plays. A browser may refuse to start a sound until the person asks for it.
export async function start(media, root) {
  try {
    await media.play();
  } catch (error) {
    if (error.name !== "NotAllowedError") return false;
    const label = media.loop ? words.button_play_sound : words.button_play;
    const button = make("button", { name: "play", dir: "auto" }, label);
    const row = make("div", { className: "buttons" }, button);
    root.querySelector(".buttons").before(row);
    await event(button, "click");
    row.remove();
    return start(media, root);
  }
  return true;
}

// Both the video's clock and ours must have run for that long.
export function pictureEnd(video, seconds) {
  const began = performance.now();
  const played = () => Math.min((performance.now() - began) / 1000, video.currentTime);
  return new Promise((done) => {
    const check = () => {
      if (video.ended || !video.isConnected || played() >= seconds - TWO_FRAMES) done();
      else setTimeout(check, 8);
    };
    check();
  });
}
