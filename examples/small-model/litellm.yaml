# Serves one Chat Completions model over all four APIs.
model_list:
  - model_name: local
    litellm_params:
      model: hosted_vllm/local
      api_base: os.environ/UPSTREAM_URL
      api_key: os.environ/UPSTREAM_KEY
litellm_settings:
  drop_params: true
general_settings:
  master_key: os.environ/LITELLM_MASTER_KEY
