// What the visitor's device is like, for admitting it and for the log.

const SHORT_SIDE_OF_A_TABLET = 600;

export const isTouch = matchMedia("(pointer: coarse)").matches;

function kind() {
  // An iPad calls itself a Mac, and has a fine pointer while a trackpad is attached.
  const isIpad = /Macintosh/.test(navigator.userAgent) && navigator.maxTouchPoints > 1;
  if (!isTouch && !isIpad && !/Android|iPhone|iPad/.test(navigator.userAgent)) return "computer";
  return Math.min(screen.width, screen.height) < SHORT_SIDE_OF_A_TABLET ? "phone" : "tablet";
}

export function aboutDevice() {
  return {
    window: [innerWidth, innerHeight],
    sharp: innerHeight * devicePixelRatio >= 1000,
    device: kind(),
    is_driven: Boolean(navigator.webdriver),
  };
}

// The width and height at which a screen's faces are shown, if it has any.
export function faceSize(root) {
  const shown = root.querySelector(".faces img, video");
  if (!shown) return null;
  const { width, height } = shown.getBoundingClientRect();
  if (!shown.videoWidth) return [Math.round(width), Math.round(height)];
  const scale = Math.min(width / shown.videoWidth, height / shown.videoHeight);
  return [Math.round(scale * shown.videoWidth), Math.round(scale * shown.videoHeight)];
}
