"""An encoder with random weights, small enough to build in a test."""

from string import ascii_letters, digits, punctuation

WIDTH, LAYERS, POSITIONS = 32, 2, 42


def build_encoder(folder, kind="xlm-roberta", seed=0):
    """Each letter is a subword, so that short sentences already outgrow its window."""
    import torch
    import transformers
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

    letters = [*ascii_letters, *digits]
    pieces = ["<s>", "<pad>", "</s>", "<unk>", *letters, *punctuation, *(f"##{c}" for c in letters)]
    tokenizer = Tokenizer(models.WordPiece({p: n for n, p in enumerate(pieces)}, unk_token="<unk>"))
    tokenizer.normalizer = normalizers.BertNormalizer(strip_accents=True, lowercase=False)
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.TemplateProcessing(
        "<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 2)]
    )
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, unk_token="<unk>", pad_token="<pad>"
    ).save_pretrained(folder)
    config = transformers.AutoConfig.for_model(
        kind,
        vocab_size=len(pieces),
        hidden_size=WIDTH,
        num_hidden_layers=LAYERS,
        num_attention_heads=2,
        intermediate_size=WIDTH,
        max_position_embeddings=POSITIONS,
        pad_token_id=1,
        initializer_range=0.2,
    )
    with torch.random.fork_rng([]):
        torch.manual_seed(seed)
        transformers.AutoModel.from_config(config).save_pretrained(folder)
    return folder
