"""DeBERTa-v3's classifier (He et al. 2021), arranged to do less work on one short text.

The stock model scores every token against all 512 relative positions, and finishes every token
of the last layer. This scores only the positions that occur, and finishes only the token that
the classifier reads. It is traced at export and never runs afterwards.
"""

from typing import Any

import torch


class Classifier:
    """A DeBERTa-v3 sequence classifier, for one unpadded pair of texts.

    Its output is one row: the logits, the state that they are read from, and the mean states of
    the second text and of the first, two layers from the end.
    """

    @torch.no_grad()
    def __init__(self, model: Any, max_tokens: int) -> None:
        config, encoder = model.config, model.deberta.encoder
        self._model, self._heads = model, config.num_attention_heads
        self._width = config.hidden_size // self._heads
        span = config.position_buckets
        buckets = encoder.get_rel_pos(torch.zeros(1, max_tokens, 1))[0]
        self._buckets = (buckets + span).clamp(0, 2 * span - 1)
        positions = encoder.get_rel_embedding()[: 2 * span]
        self._positions = [
            [
                self._split(project(positions)).transpose(1, 2).contiguous()
                for project in (layer.attention.self.key_proj, layer.attention.self.query_proj)
            ]
            for layer in encoder.layer
        ]

    def _split(self, states: torch.Tensor) -> torch.Tensor:
        return states.reshape(-1, self._heads, self._width).transpose(0, 1)

    def __call__(self, given: dict[str, torch.Tensor]) -> torch.Tensor:
        model, tokens = self._model, given["input_ids"].size(1)
        buckets = self._buckets[:tokens, :tokens]
        low, high = buckets.min(), buckets.max() + 1
        by_query = (buckets - low).expand(self._heads, -1, -1)
        by_key = by_query.transpose(1, 2)
        states = model.deberta.embeddings(input_ids=given["input_ids"])
        second = given["token_type_ids"].float()
        layers = model.deberta.encoder.layer
        for layer, (position_keys, position_queries) in zip(layers, self._positions, strict=True):
            if layer is layers[-2]:
                means = [part @ states[0] / part.sum() for part in (second, 1 - second)]
            attention, last = layer.attention.self, layer is layers[-1]
            key = self._split(attention.key_proj(states))
            value = self._split(attention.value_proj(states))
            if last:
                states, by_query, by_key = states[:, :1], by_query[:, :1], by_key[:, :, :1]
            query = self._split(attention.query_proj(states))
            scores = (
                query @ key.transpose(1, 2)
                + (query @ position_keys[:, :, low:high]).gather(2, by_query)
                + (key @ position_queries[:, :, low:high]).gather(2, by_key).transpose(1, 2)
            )
            mixed = (scores * (3 * self._width) ** -0.5).softmax(-1) @ value
            mixed = mixed.transpose(0, 1).reshape(1, -1, self._heads * self._width)
            states = layer.attention.output(mixed, states)
            states = layer.output(layer.intermediate(states), states)
        return torch.cat([model.classifier(model.pooler(states)), states[0], *means], dim=1)
