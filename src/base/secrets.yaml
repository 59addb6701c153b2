# What a secret looks like. Whatever the group named `secret` matches is masked.
# A pattern runs only on lines that hold one of its keywords.
name: '(?i)(?:^|[_.-])(?:token|secret|password|passwd|pat|credentials?|api_?key|access_?key|private_?key)(?:$|[_.-](?:id|key|access_key|value)$)|(?:token|password|secret)$'
secrets:
  - keywords: ['://']
    pattern: '://(?:[^\s/:@''"]*+:(?<secret>[^\s/''"]{1,4096})|(?!git@)(?<secret>[^\s/:@''"]++))@'
  - keywords: ['://'] # a password with a slash, which a port and a path are not
    pattern: '://[^\s/:@''"]++:(?!\d++/)(?<secret>[^\s@''"]{1,256}+)@[\w.-]'
  - keywords: [wandb login]
    pattern: 'wandb login ++(?:--\S++ ++)*+["'']?(?<secret>[^\s"''$-][^\s"'']*+)'
  - keywords: [earer, EARER, uthoriz, UTHORIZ]
    pattern: '(?i)(?:\bauthorization["'']?[:=] *+["'']?(?:(?:bearer|basic|token) ++)?+(?<secret>[^\s''",]{4,}+)|\bbearer ++(?<secret>[\w.~+/=-]{8,}+))'
  - keywords: [ghp_, gho_, ghu_, ghs_, ghr_, _pat_, glpat, hf_, xox, sk-, AIza, k8s-aws]
    pattern: '(?<![A-Za-z0-9])(?<secret>(?:gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|sk-|AIza|k8s-aws-v1\.)[\w-]{16,}+|hf_[A-Za-z0-9]{20,}+)'
  - keywords: [AKIA, ASIA]
    pattern: '\b(?<secret>A[KS]IA[A-Z0-9]{16})\b'
  - keywords: [eyJ]
    pattern: '(?<![\w-])(?<secret>eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+)'
  - keywords: [TOKEN, oken, SECRET, ecret, PASSW, assw, KEY, key, Key, _PAT, ignature, redential]
    pattern: >-
      (?i)(?:(?<!per[_-])token|secret|passw(?:or)?d|(?:api|access|secret|private)[_-]?key|_pat|amz-signature|amz-credential)(?:["'']?=|["'']: ?+|(?<=[_-]token|[_-]secret|password|[_-]key): ++)(?:"(?<secret>[^"$][^"]*+)|'(?<secret>[^'$][^']*+)|(?<secret>[^\s"'&$=,;][^\s"'&;]*+))
  - keywords: [--token, --passw, --api-key, --hf-token, --hf_token, --secret]
    pattern: '--(?:(?:hf[_-])?token|password|api-key|secret) ++["'']?(?<secret>[^\s"''$-][^\s"'']*+)'
  - keywords: ['curl ']
    pattern: ' (?:-u|--user) ++["'']?[^\s:"'']++:(?<secret>[^\s"''$][^\s"'']*+)'
