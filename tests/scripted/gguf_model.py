"""A GGUF file that llama.cpp really runs, with weights chosen so that its answers are known.

Attention and feed-forward weights are zero, so each token depends on the one before it alone.
"""

import json
from itertools import pairwise

import gguf
import numpy as np

CALL = {"name": "set_clock", "arguments": {"time": "2030-01-01T00:00:00Z"}}
ANSWER = "The clock is set."

_WIDTH = 32
# After a tool's result the prompt ends in a token of its own, from which the answer follows.
_TEMPLATE = """
{%- if tools %}{{ tools | tojson }}{% endif -%}
{%- for m in messages -%}
  <|im_start|>{{ m.role + '\n' + (m.content or '') }}
  {%- for c in m.tool_calls or [] -%}
    {{ '<tool_call>\n{"name": "' + c.function.name + '", "arguments": ' }}
    {{- c.function.arguments | tojson }}{{ '}\n</tool_call>' }}
  {%- endfor -%}
  {{ '<|im_end|>\n' }}
{%- endfor -%}
{%- if add_generation_prompt -%}
  {{ '<|im_start|>assistant\n' }}
  {%- if messages[-2:] | selectattr('role', 'eq', 'tool') | list %}Done.{% endif -%}
{%- endif -%}
"""


def write_model(path):
    """Write a model that calls `set_clock` and then answers. It spends a token on each byte."""
    by_byte = gguf.vocab.bytes_to_unicode()
    words = ["<tool_call>", f"\n{json.dumps(CALL)}\n", "</tool_call>", "Done.", f" {ANSWER}"]
    tokens = [*by_byte.values(), "ab", *words, "<|im_start|>", "<|im_end|>"]
    chains = [[by_byte[ord("\n")], *words[:3], "<|im_end|>"], [*words[3:], "<|im_end|>"]]
    steps = [pair for chain in chains for pair in pairwise(chain)]
    embedding, output = np.zeros((2, len(tokens), _WIDTH), np.float32)
    for axis, (token, following) in enumerate(steps):
        embedding[tokens.index(token), axis] = output[tokens.index(following), axis] = 10

    writer = gguf.GGUFWriter(path, "llama")
    writer.add_block_count(1)
    writer.add_context_length(32_768)
    writer.add_embedding_length(_WIDTH)
    writer.add_feed_forward_length(_WIDTH)
    writer.add_head_count(1)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("gpt-2")
    writer.add_token_list(tokens)
    kinds = gguf.TokenType
    writer.add_token_types([kinds.NORMAL] * 257 + [kinds.USER_DEFINED] * 5 + [kinds.CONTROL] * 2)
    writer.add_token_merges(["a b"])
    writer.add_bos_token_id(len(tokens) - 2)
    writer.add_eos_token_id(len(tokens) - 1)
    writer.add_chat_template(_TEMPLATE)
    writer.add_tensor("token_embd.weight", embedding)
    writer.add_tensor("output.weight", output)
    for name in ("output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"):
        writer.add_tensor(f"{name}.weight", np.ones(_WIDTH, np.float32))
    for name in ("attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"):
        writer.add_tensor(f"blk.0.{name}.weight", np.zeros((_WIDTH, _WIDTH), np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path
