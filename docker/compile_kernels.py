"""Fills Numba's cache while the image is built, by training tiny models that between them use every kernel."""

import gc
import sys

from bench.cases import parse
from graphnas.data.load import load_dataset
from graphnas.data.splits import make_split
from graphnas.ops.cpu.jit import Kernel
from graphnas.training.loop import fit
from graphnas.training.settings import TrainSettings

SPARSE_AND_DENSE = ("synthetic", "synthetic:nodes=200,degree=4")
GCN = "first_order,gcn,sum,concat,1,16,relu,first_order,gcn,sum,avg,1,8,identity"
TRAININGS = (
    ("first_order,gene-linear,max,concat,2,64,elu,first_order,gat,mlp,avg,2,8,tanh", {}),
    ("1,gat_2,2,cheb,add,relu,hidden=256", {}),
    ("extended,layer=cos,node_dropout=0.5,input_dropout=0.5,diffusion=ppr,consistency=1.0", {}),
    ("hgcn", {}),
    (GCN, {"estimator": "cvd", "preprocess": True}),
    (GCN, {"estimator": "is"}),
)

for name in SPARSE_AND_DENSE:
    data = load_dataset(name)
    task = data.task(make_split(data, None, 0))
    for description, settings in TRAININGS:
        fit(parse(description), task, TrainSettings(epochs=2, **settings), seed=0)

kernels = [kernel._compiled for kernel in gc.get_objects() if type(kernel) is Kernel]
if unused := [kernel.__name__ for kernel in kernels if not kernel.signatures]:
    sys.exit(f"No training in {__file__} uses {', '.join(unused)}. Add one that does.")
