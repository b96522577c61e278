"""Made-up scans of ten words: dark on light, 24 by 40 pixels, shifted, tilted and speckled."""

import numpy as np
from PIL import Image, ImageDraw, ImageFont

WORDS = ["ash", "bay", "box", "elm", "fig", "fir", "gum", "ivy", "oak", "yew"]


def letters(count=2000, seed=0):
    rng, font, images = np.random.default_rng(seed), ImageFont.load_default(19), []
    labels = rng.choice(WORDS, count)
    for word in labels:
        image, place = Image.new("L", (40, 24), 235), rng.normal((20, 11), 1.3)
        ImageDraw.Draw(image).text(tuple(place), word, 20, font, "mm", stroke_width=0.4)
        image = image.rotate(rng.normal(0, 5), Image.Resampling.BILINEAR, fillcolor=235)
        images.append((np.array(image) + rng.normal(0, 38, (24, 40))).clip(0, 255))
    return np.array(images, np.uint8), labels
