# What a chat template does not always show about its model. See docs/models.md, "Trace formats".

# The text before a trace, between trace and reply, and after the reply. Replies are searched for
# these too. A template's own spacing wins over that given here. `sign` is a text by which a prompt
# asks for the format, where that is not one of its markers. It wins over an empty trace's spacing.
markers:
  - {open: "<think>\n", close: "\n</think>\n\n"}  # R1, Qwen3
  # SmolLM3 was seen to write two line breaks where its template's empty trace has one.
  - {open: "<think>\n", close: "\n</think>\n\n", sign: "Reasoning Mode: /think"}
  - open: "<think>"  # Granite 3.3
    close: "</think><response>"
    end: "</response>"
    sign: "<response></response>"
  - {open: "Here is my thought process:\n", close: "\n\nHere is my response:\n"}  # Granite 3.2
  - {open: "<|channel>thought\n", close: "\n<channel|>", sign: "<|think|>"}  # Gemma 4
  - {open: "[THINK]", close: "[/THINK]"}  # Magistral, Ministral
  - {open: "<seed:think>", close: "</seed:think>\n"}  # Seed-OSS
  - {open: "<mm:think>", close: "</mm:think>"}  # MiniMax-M3
  - {open: "<thought>\n", close: "\n</thought>\n\n"}  # EXAONE Deep
  - {open: "<|inner_prefix|>", close: "<|inner_suffix|>"}  # Apertus
  - open: "<|START_THINKING|>"  # Command A Reasoning
    close: "<|END_THINKING|><|START_RESPONSE|>"
    end: "<|END_RESPONSE|>"
  - open: "<|START_THINKING|>"  # Cohere2 MoE
    close: "<|END_THINKING|><|START_TEXT|>"
    end: "<|END_TEXT|>"
  - open: "<|open|>think<|sep|>"  # Kimi K3
    close: "<|close|>think<|sep|><|open|>response<|sep|>"
    end: "<|close|>"
  - {open: "◁think▷", close: "◁/think▷"}  # Kimi-VL
  - {open: "<unused94>thought\n", close: "<unused95>"}  # MedGemma
  - open: "Here are my reasoning steps:\n"  # Apriel
    close: "\n[BEGIN FINAL RESPONSE]\n"
    end: "[END FINAL RESPONSE]"
  - {open: "<|im_start|>think\n", close: "\n<|im_start|>answer\n"}  # s1
  - {open: "<|begin_of_thought|>\n\n", close: "\n\n<|end_of_thought|>\n\n"}  # OpenThinker

# Variables by which a template turns thinking on, each with a value at which it is not on.
switches:
  - {name: enable_thinking, thinks: true, otherwise: false}
  - {name: thinking, thinks: true, otherwise: false}
  - {name: thinking_mode, thinks: enabled, otherwise: disabled}
  - {name: thinking_mode, thinks: enabled, otherwise: adaptive}
  - {name: reasoning_effort, thinks: high, otherwise: none}
  - {name: reasoning_effort, thinks: high, otherwise: no_think}
