"""A tiny sentence encoder with random weights, which knows the Latin letters alone."""

import string


def write_encoder(folder):
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    signs = string.ascii_lowercase + string.digits + string.punctuation
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *signs, *(f"##{it}" for it in signs)]
    BertTokenizer({word: at for at, word in enumerate(words)}).save_pretrained(folder)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "max_position_embeddings": 64}
    torch.manual_seed(0)
    config = BertConfig(vocab_size=len(words), num_hidden_layers=1, num_attention_heads=1, **sizes)
    BertModel(config).save_pretrained(folder)
    return str(folder)
