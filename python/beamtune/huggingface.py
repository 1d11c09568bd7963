"""A pretrained language model as a scorer. It needs PyTorch and Transformers, which the extra `huggingface` brings."""

from collections.abc import Sequence

from ._own_code import Scorer

try:
    import torch
    import transformers
except ImportError as error:
    raise ImportError("beamtune.huggingface needs two more packages: pip install torch transformers") from error

__all__ = ["language_model"]


def language_model(
    model: str, *, name: str = "NeuralLM", depth: int = 20, batch_size: int = 32, device: str = "cpu"
) -> Scorer:
    """A scorer whose value is a translation's log probability under a causal language model.

    Args:
        model: The model's name on the Hugging Face hub, such as `distilbert/distilgpt2`, or its folder.
        name: The name of the feature's weight.
        depth: How many of the search's best translations are reranked.
        batch_size: How many translations go through the model at once.
        device: Where PyTorch computes, such as `cuda`.
    """
    tokenizer = transformers.AutoTokenizer.from_pretrained(model)
    network = transformers.AutoModelForCausalLM.from_pretrained(model).to(device).eval()
    start = tokenizer.eos_token_id if tokenizer.bos_token_id is None else tokenizer.bos_token_id
    if start is None:
        raise ValueError(f"{model} has no token with which a text starts")
    longest = getattr(network.config, "max_position_embeddings", None)

    def score_batch(batch: Sequence[list[int]]) -> list[float]:
        rows = [torch.tensor([start, *tokens][:longest]) for tokens in batch]
        tokens = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True).to(device)
        mask = torch.nn.utils.rnn.pad_sequence([torch.ones_like(row) for row in rows], batch_first=True).to(device)
        with torch.inference_mode():
            logits = network(input_ids=tokens, attention_mask=mask).logits[:, :-1].float()
            chosen = logits.gather(2, tokens[:, 1:, None])[..., 0] - logits.logsumexp(dim=2)
        return [float(value) for value in (chosen * mask[:, 1:]).sum(dim=1)]

    def log_probabilities(_sources: list[str], translations: list[str]) -> list[float]:
        # Text that looks like a special token stays text.
        encoded = tokenizer(translations, add_special_tokens=False, split_special_tokens=True)["input_ids"]
        # Translations of similar length need little padding.
        order = sorted(range(len(encoded)), key=lambda index: len(encoded[index]))
        values = [0.0] * len(encoded)
        for first in range(0, len(order), batch_size):
            indices = order[first : first + batch_size]
            for index, value in zip(indices, score_batch([encoded[index] for index in indices]), strict=True):
                values[index] = value
        return values

    # A model from the hub is known by its commit. One from a folder may have changed, so it has no version.
    return Scorer(log_probabilities, name=name, depth=depth, version=getattr(network.config, "_commit_hash", None))
