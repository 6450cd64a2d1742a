"""Draws the README's picture, overview.png. Run it at the top of the checkout."""

import graphinfo
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from graphinfo.api import GraphModel

wine = pd.read_csv("data/wine.csv")
columns = wine[["flavanoids", "color_intensity"]]
axis = np.linspace(-1, 1, 200)
speed = 1 - 0.8 * np.exp(-(axis[:, None] ** 2 + axis**2) / 0.12)
chances = np.full((3, 3), 0.03) + np.diag([0.5, 0.3, 0.2])
model: GraphModel = {"block_model": {"shares": [0.25, 0.3, 0.45], "probabilities": chances}}

figure, axes = plt.subplots(1, 3, figsize=(12, 3.8), layout="constrained")
with graphinfo.local() as client:
    client.spanning_tree(columns, labels=wine["cultivar"]).plot(axes[0])
    targets = [[190, y] for y in range(10, 200, 20)]
    client.eikonal(speed=speed, sources=[[10, 100]], targets=targets).plot(axes[1])
    client.fit_block_model(client.sample_graph(model=model, n=200).graph).plot(axes[2])
titles = "Where three wines mix", "Fastest paths around a slow spot", "The blocks of a network"
for own, title in zip(axes, titles, strict=True):
    own.set_title(title)
figure.savefig("overview.png", dpi=90)
