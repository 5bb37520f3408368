"""SFace (Zhong and others, 2021), as a sweep's `judge`. It downloads OpenCV's copy, of 39 MB."""

import cv2
import numpy as np
import pooch

NETWORK = cv2.FaceRecognizerSF.create(
    pooch.retrieve(
        "https://huggingface.co/opencv/face_recognition_sface/resolve/main/"
        "face_recognition_sface_2021dec.onnx",
        "0ba9fbfa01b5270c96627c4ef784da859931e02f04419c829e83484087c34e79",
        fname="face_recognition_sface_2021dec.onnx",
        path=pooch.os_cache("facerecall"),
    ),
    "",
)
# It expects a square of 112 pixels, with the eyes on row 52 and the mouth on row 92.
SCALE = 0.68
TO_ITS_SQUARE = np.array([[SCALE, 0, 56 - SCALE * 112], [0, SCALE, 52 - SCALE * 90]])


def embed(images):
    squares = (cv2.warpAffine(image, TO_ITS_SQUARE, (112, 112)) for image in images)
    vectors = np.vstack(
        [NETWORK.feature(cv2.cvtColor(square, cv2.COLOR_RGB2BGR)).copy() for square in squares]
    )
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
