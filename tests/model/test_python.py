"""`import graphnas`, and the model as an ordinary torch module."""

import copy
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import safetensors.torch
import torch
import torch.nn.functional as F
from helpers import GAT, pyg_inputs, random_graph

import graphnas
from graphnas.model.manifest import Manifest
from graphnas.model.module import Model
from graphnas.ops import Placement
from graphnas.spaces.descriptions import parse
from graphnas.training.batch import exact_batch

GRAPH, OTHER = random_graph(), random_graph(seed=1)
EXTENDED = "extended,layer=sage,diffusion=learned,hops=2,hidden=8,norm=batch,scaling=gated,input_dropout=0.2"

UNGUARDED_SCRIPT = """
import random
import numpy as np, torch
from torch_geometric.data import Data
import graphnas

y = torch.arange(90) % 3
data = Data(x=torch.eye(3)[y] + 0.1, edge_index=torch.stack([torch.arange(87), torch.arange(3, 90)]), y=y)
torch.set_num_threads(2)

def state():
    return random.getstate(), np.random.get_state()[1].tolist(), torch.get_rng_state().tolist(), torch.get_num_threads()

before = state()
result = graphnas.search(data, budget="10m", samples=2, epochs=30, workers=1)
assert (result.model(data.x, data.edge_index).argmax(1) == y).all()
assert state() == before
import graphnas.search.driver
assert callable(graphnas.search) and "Direction is ignored" in result.notes[0]
assert result.trials["index"].tolist() == [0, 1] and result.architecture in set(result.trials["architecture"])
print("ran once")
"""


@pytest.fixture(params=[EXTENDED, GAT, "1,gcn,2,gat_4,add,relu"], ids=["extended", "macro", "cell"])
def model(request):
    torch.manual_seed(0)
    network = parse(request.param).build(9, 3)
    engine_logits(network, GRAPH)  # measures the features
    manifest = Manifest(architecture=request.param, features=9, class_names=("a", "b", "c"), encoding=None)
    return Model(manifest, safetensors.torch.save(network.state_dict()))


def engine_logits(network, graph):
    return exact_batch(network, graph, np.arange(graph.num_nodes), Placement()).logits(network)


def test_search_works_in_an_unguarded_script_and_leaves_global_state_alone(tmp_path):
    (tmp_path / "script.py").write_text(UNGUARDED_SCRIPT)
    finished = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert finished.stdout == "ran once\n", finished.stderr
    assert "Direction is ignored" in finished.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["script.py"]


@pytest.mark.parametrize(
    ("option", "message"),
    [({"sample": 3}, "no option 'sample'"), ({"samples": 0}, "samples=0"), ({"metric": "f1"}, "metric='f1'.*macro-f1")],
)
def test_a_bad_option_is_named(option, message):
    with pytest.raises(graphnas.InputError, match=message):
        graphnas.search("synthetic", **option)


def test_roc_auc_on_a_test_set_of_one_class_is_refused_before_any_training(tmp_path):
    masks = {f"{name}_mask": np.arange(6) // 2 == number for number, name in enumerate(("train", "val", "test"))}
    np.savez(tmp_path / "g.npz", x=np.eye(6), y=[0, 1, 0, 1, 1, 1], edges=[[0, 1]], **masks)
    with pytest.raises(graphnas.InputError, match="every test node is '1'"):
        graphnas.search(tmp_path / "g.npz", out=tmp_path / "run", metric="roc-auc", samples=1, workers=1)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("name", ["manifest.json", "model.safetensors"])
def test_saving_replaces_only_a_model(model, name, tmp_path):
    (tmp_path / name).write_text("{}")
    with pytest.raises(graphnas.InputError, match="would be lost"):
        model.save(tmp_path)
    assert (tmp_path / name).read_text() == "{}"
    for _ in range(2):
        model.save(tmp_path / "model")


def test_the_module_follows_a_changing_graph(model):
    for graph in (GRAPH, OTHER, random_graph(nodes=20, edges=0)):
        torch.testing.assert_close(model(*pyg_inputs(graph, torch.float32)), engine_logits(model.network, graph))
    x, edge_index = pyg_inputs(GRAPH, torch.float32)
    model(x, edge_index)
    edge_index.copy_((edge_index + 1) % 40)
    torch.testing.assert_close(model(x, edge_index), copy.deepcopy(model)(x, edge_index))
    torch.testing.assert_close(model(x.to_sparse(), edge_index), model(x, edge_index))


def test_gradients_reach_x(model):
    x, edge_index = pyg_inputs(random_graph(nodes=8, edges=6))
    exact, quick = x.requires_grad_(), x.detach().float().requires_grad_()
    model(quick, edge_index).square().sum().backward()
    model.double()(exact, edge_index).square().sum().backward()
    assert torch.autograd.gradcheck(lambda x: model(x, edge_index), exact, fast_mode=True)
    torch.testing.assert_close(quick.grad.double(), exact.grad, rtol=1e-3, atol=1e-5)


def test_it_trains_further_and_survives_pickling_and_saving(model, tmp_path):
    inputs, y = pyg_inputs(GRAPH, torch.float32), torch.arange(40) % 3
    with torch.inference_mode():
        before = F.cross_entropy(model(*inputs), y)
    optimizer = torch.optim.Adam(model.train().parameters(), 0.01)
    for _ in range(30):
        optimizer.zero_grad()
        F.cross_entropy(model(*inputs), y).backward()
        optimizer.step()
    assert F.cross_entropy(model.eval()(*inputs), y) < before
    model.save(tmp_path)
    for twin in (pickle.loads(pickle.dumps(model)), graphnas.load(tmp_path)):
        assert torch.equal(twin(*inputs), model(*inputs))


def test_bad_tensors_are_named(model):
    x, edge_index = pyg_inputs(GRAPH, torch.float32)
    with pytest.raises(graphnas.InputError, match=r"shape \(nodes, 9\)"):
        model(x[:, 1:], edge_index)
    with pytest.raises(graphnas.InputError, match="not among nodes 0 to 9"):
        model(x[:10], edge_index)


def test_encoded_files_give_the_predictions(searched):
    graph, out, _ = searched
    model = graphnas.load(out)
    data = model.encode(graph)
    confidence = model(data.x, data.edge_index, data.edge_weight).softmax(1).amax(1)
    np.testing.assert_allclose(confidence.detach(), model.predict(graph)["confidence"], atol=1e-5)


def test_encoding_prints_no_warning(searched):
    graph, out, _ = searched
    script = "import sys, graphnas; graphnas.load(sys.argv[1]).encode(sys.argv[2])"
    finished = subprocess.run([sys.executable, "-c", script, out, graph], capture_output=True, text=True, check=True)
    assert finished.stderr == ""


def test_encoded_data_is_not_encoded_again(searched):
    graph, out, _ = searched
    model = graphnas.load(out)
    data = model.encode(graph)
    pd.testing.assert_frame_equal(model.predict(model.encode(data)), model.predict(graph))
    model.manifest = model.manifest.model_copy(
        update={"encoding": model.manifest.encoding.model_copy(update={"weight_unit": 7})}
    )
    with pytest.raises(graphnas.InputError, match="encoded by another model"):
        model.predict(data)
