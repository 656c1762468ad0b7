# Shapes of models, so that a run can be planned before they are downloaded. A job is sized from
# the model's own config.json. Parameters are computed from the shapes; Gemma's are those of its
# text model.
deepseek-ai/DeepSeek-R1-Distill-Qwen-1.5B:
  {parameters: 1.78e9, layers: 28, heads: 12, kv_heads: 2, head_size: 128, family: qwen2}
deepseek-ai/DeepSeek-R1-Distill-Qwen-7B:
  {parameters: 7.62e9, layers: 28, heads: 28, kv_heads: 4, head_size: 128, family: qwen2}
deepseek-ai/DeepSeek-R1-Distill-Qwen-14B:
  {parameters: 14.77e9, layers: 48, heads: 40, kv_heads: 8, head_size: 128, family: qwen2}
deepseek-ai/DeepSeek-R1-Distill-Qwen-32B:
  {parameters: 32.76e9, layers: 64, heads: 40, kv_heads: 8, head_size: 128, family: qwen2}
deepseek-ai/DeepSeek-R1-Distill-Llama-8B:
  {parameters: 8.03e9, layers: 32, heads: 32, kv_heads: 8, head_size: 128, family: llama}
deepseek-ai/DeepSeek-R1-Distill-Llama-70B:
  {parameters: 70.55e9, layers: 80, heads: 64, kv_heads: 8, head_size: 128, family: llama}
Qwen/Qwen3-0.6B:
  {parameters: 0.6e9, layers: 28, heads: 16, kv_heads: 8, head_size: 128, family: qwen3}
Qwen/Qwen3-4B:
  {parameters: 4.02e9, layers: 36, heads: 32, kv_heads: 8, head_size: 128, family: qwen3}
Qwen/Qwen3-8B:
  {parameters: 8.19e9, layers: 36, heads: 32, kv_heads: 8, head_size: 128, family: qwen3}
Qwen/Qwen3-14B:
  {parameters: 14.77e9, layers: 40, heads: 40, kv_heads: 8, head_size: 128, family: qwen3}
Qwen/Qwen3-32B:
  {parameters: 32.76e9, layers: 64, heads: 64, kv_heads: 8, head_size: 128, family: qwen3}
Qwen/QwQ-32B:
  {parameters: 32.76e9, layers: 64, heads: 40, kv_heads: 8, head_size: 128, family: qwen2}
meta-llama/Llama-3.1-70B:
  {parameters: 70.55e9, layers: 80, heads: 64, kv_heads: 8, head_size: 128, family: llama}
meta-llama/Llama-3.3-70B-Instruct:
  {parameters: 70.55e9, layers: 80, heads: 64, kv_heads: 8, head_size: 128, family: llama}
google/gemma-3-4b-it:
  {parameters: 3.88e9, layers: 34, heads: 8, kv_heads: 4, head_size: 256, family: gemma3}
HuggingFaceTB/SmolLM2-135M-Instruct:
  {parameters: 0.135e9, layers: 30, heads: 9, kv_heads: 3, head_size: 64, family: llama}
HuggingFaceTB/SmolLM2-360M-Instruct:
  {parameters: 0.362e9, layers: 32, heads: 15, kv_heads: 5, head_size: 64, family: llama}
HuggingFaceTB/SmolLM3-3B:
  {parameters: 3.08e9, layers: 36, heads: 16, kv_heads: 4, head_size: 128, family: smollm3}
