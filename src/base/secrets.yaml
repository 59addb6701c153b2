# What a secret looks like. Whatever the group named `secret` matches is masked. A pattern runs only on lines that hold
# one of its keywords. There may be 64 of `secrets` and `blocks` in all.

# In a pattern, {{part}} stands for the text of a part, which may use those above it. White space in a part is ignored.
parts:
  # Names that have a secret's word in them, and hold a count, a setting, or the place where a secret is kept.
  harmless: >-
    (?<![a-z0-9])(?:eos|bos|pad|unk|sep|cls|mask|special|next|first|last|max|min|num|n|per|start|end|stop)[_.-]?token
    |(?<![a-z0-9])(?:num|n|max|first|second|last|clean|warm[a-z]*|profiled?|timed|render|forward|backward|fwd|bwd
      |compiler?|single|multi|one|two|per|this|current|skip|run|all|test|gate|accuracy|high|low)[_.-]pass(?![a-z])
    |(?:token|secret|password|credentials?|key|pat)[_.-]?(?:count|len|length|size|limit|budget|files?|path|dir|name|ref
      |type|ur[il]|endpoint|helper|provider|source|process|expir[a-z]*|ttl|timeout|latency|time|rate|ms|per|throughput
      |index|idx|ids|dim|embed[a-z]*|mask|loss|acc[uracy]*|drop[a-z]*|chunk|block|mode|enabled?|required|arn)(?![a-z])
    |(?<![a-z0-9])(?:cache|s3|object|bucket|sort|primary|partition|pub(?:lic)?|hash|group|label|topology|text|data|metric
      |state|model|ckpt|checkpoint|ema)_key(?![\w.-])
    |(?:use|has|no|require|enable|disable)[_.-]auth(?![\w.-])|application_credentials
  word: >-
    token|secret|passw(?:or)?d|passphrase|credentials?|(?<![a-z0-9])(?:pat|creds)
    |(?:api|access|secret|private|ssh|deploy|licen[cs]e|signing|encryption|master|account|client|auth|wandb|openai|hf)[_.-]?key
    |(?-i:(?<=[A-Z0-9])_KEY(?![\w.-]))
  # The whole of a name whose value is a secret. This one part decides for logs, plans and diffs alike.
  name: >-
    (?<![\w.-])(?=[\w.-]{1,100}+(?![\w.-]))(?![\w.-]*?(?:{{harmless}}))
    (?>[\w.-]*?(?:(?:{{word}})(?:[_.-][\w.-]*+|(?-i:[A-Z][a-z])\w*+|\d*+)|(?<=[a-z0-9][_-])(?:pass|pwd|auth))(?![\w.-]))
  quote: \\{0,3}+["']
  # A number, a yes or no, or a reference to a variable.
  plain: >-
    (?:[-+]?\d{1,7}+(?:\.\d++)?+(?:e[-+]?\d++)?+[a-z%/]{0,3}+|true|false|none|null|yes|no)(?![^\s"'\\,;&)}\]])|\$[\w{(]
  # Unquoted, it ends where the next field of a query or the next command starts.
  bare: >-
    (?!{{plain}}|[=,;&{\[])(?<secret>(?:[^\s"'&;\\]|[&;](?![\w.-]{1,64}+=|[\s&]|$)|\\(?![\\"'n]))++)
  quoted: >-
    [$b]?+(?:\\{1,3}+"(?!{{plain}})(?<secret>[^"\\]++)|"(?!{{plain}})(?<secret>(?:[^"\\]|\\.)++)|\\?+'(?!{{plain}})(?<secret>[^']++))
  value: (?:{{quoted}}|{{bare}})
  # Too long and too mixed to be a word of a sentence.
  random: (?!\.\.)(?=[\w+/=.~-]{20}|(?=[\w+/=.~-]{0,19}\d)[\w+/=.~-]{8})

secrets:
  - keywords: ['://']
    pattern: '://(?:[^\s/:@''"]*+:(?<secret>[^\s/''"]{1,4096})|(?!git@)(?<secret>[^\s/:@''"]++))@'
  - keywords: ['://'] # a password with a slash, which a port and a path are not
    pattern: '://[^\s/:@''"]++:(?!\d++/)(?<secret>[^\s@''"]{1,256}+)@[\w.-]'
  - keywords: [hooks.slack]
    pattern: 'hooks\.slack\.com/services/(?<secret>[\w/]++)'
  - keywords: [wandb login]
    pattern: 'wandb login ++(?:--\S++ ++)*+["'']?(?<secret>[^\s"''$-][^\s"'']*+)'
  - keywords: [earer, EARER, uthoriz, UTHORIZ]
    pattern: '(?i)(?:\bauthorization{{quote}}?[:=] *+{{quote}}?(?:(?:bearer|basic|token) ++)?+(?<secret>[^\s''",\\]{4,}+)|\bbearer ++(?<secret>[\w.~+/=-]{8,}+))'
  - keywords: [ghp_, gho_, ghu_, ghs_, ghr_, _pat_, glpat, hf_, xox, sk-, AIza, k8s-aws, pypi-]
    pattern: '(?<![A-Za-z0-9])(?<secret>(?:gh[pousr]_|github_pat_|dckr_pat_|glpat-|xox[abeprs]-|sk-|AIza|pypi-AgE|k8s-aws-v1\.)[\w-]{16,}+|hf_[A-Za-z0-9]{20,}+)'
  - keywords: [AKIA, ASIA]
    pattern: '\b(?<secret>A[KS]IA[A-Z0-9]{16})\b'
  - keywords: [eyJ]
    pattern: '(?<![\w-])(?<secret>eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+)'
  - keywords: [PRIVATE KEY] # on one line, with its line breaks escaped or made spaces
    pattern: '-----BEGIN[A-Z0-9 ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----(?=.{0,200}?[A-Za-z0-9+/]{16})(?<secret>(?:[^-\n]++|-(?!----END))++)'
  # {"name": "HF_TOKEN", "value": "..."}
  - keywords: &names [TOKEN, oken, SECRET, ecret, PASSW, assw, PASSPHRASE, assphrase, _PASS, -PASS, _Pass, -Pass, _pass,
                      -pass, KEY, key, Key, PAT, _pat, CRED, redential, creds, _PWD, _pwd, _AUTH, _auth]
    pattern: '(?i)\b(?:name|key){{quote}}?[:=] *+{{quote}}?{{name}}{{quote}}?,? *+{{quote}}?value{{quote}}?[:=] *+{{value}}'
  - keywords: *names # the same, with the value first
    pattern: '(?i)\bvalue{{quote}}?: *+{{quoted}}(?={{quote}}, *+{{quote}}?name{{quote}}?: *+{{quote}}?{{name}})'
  # ['--token', 'value'], ('NAME', 'value'), <Name>value</Name>, and name ....... value
  - keywords: *names
    pattern: '(?i)(?:{{quote}}(?=--)(?!\S*-stdin)|\(b?{{quote}}){{name}}{{quote}}, *+(?!{{quote}}-){{quoted}}|<{{name}}>(?<secret>[^<\s]++)</|{{name}} \.{3,}+ {{value}}'
  - keywords: *names # 'NAME=two words', as `set -x` quotes an argument; not the script of `sh -c`
    pattern: '(?i)(?<= )(?<!c )''{{name}}=(?!{{plain}})(?<secret>[^'']++)'''
  # NAME=value, name = value, "name": "value", env["NAME"] = "value"
  - keywords: *names
    pattern: '(?i){{name}}(?:(?:{{quote}}\]?+)?+(?:=>?+|[ \t]++(?::=|=>?+)[ \t]*+(?![\w.]++[(\[]))|{{quote}} *+: *+){{value}}'
  # After a colon. A lone word such as "token" may be part of a sentence, and so must start the line.
  - keywords: *names
    pattern: '(?im)(?:(?!(?:token|secret|credentials?):)(?<!/){{name}}:[ \t]++|^[ \t-]*+{{name}}:[ \t]++(?=\S++\s*+$)|{{name}}:[ \t]*+(?:{{random}}|(?=["''])))(?![|>]-?$){{value}}'
  # After white space: an option, a column of a table, or an argument of `aws configure set`.
  - keywords: *names
    pattern: '(?i)(?:(?=--)(?!\S*-stdin){{name}} ++(?!-)|(?:\bconfigure set|\bconfig set|\bsetenv|(?-i:\bENV)) ++{{name}} ++|(?=[a-z0-9]++_){{name}}(?:\t++| ++(?![a-z0-9]*+_[A-Z_]++\b){{random}})){{value}}'
  - keywords: [PASSW, assw] # a password is one even if it is a number
    pattern: '(?i)passw(?:or)?d(?:{{quote}}? ?[=:] ?|(?<=--password) ){{quote}}?(?<secret>\d[^\s"''\\,;&]*+)'
  - keywords: [password] # .netrc
    pattern: '(?m)(?:\b(?:machine \S++\s++(?:login \S++\s++)?+|login \S++\s++(?=password\s++\S++\s*+$))|\\n *+|^[ \t]*+(?=password\s++\S++\s*+$))password[ \t]++(?<secret>[^\s"''$\\][^\s"''\\]*+)'
  - keywords: [ignature, 'sig=']
    pattern: '(?i)(?:amz-signature|goog-signature|[?&]signature|[?&]sig)=(?<secret>[^\s"''&$][^\s"''&]*+)'
  - keywords: ['"auth'] # Docker's config.json
    pattern: '"auth\\*+": *+\\*+"(?<secret>[\w+/=]{8,}+)'
  - keywords: [' login ', sshpass]
    pattern: '(?:\b(?:docker|podman|buildah|skopeo|nerdctl|oras|crane auth|registry|az) login(?: ++[^\s|;&]++){0,8}?|\bsshpass) ++-p[ =]*+(?:{{quoted}}|(?<secret>[^\s"''$]\S*+))'
  - keywords: ['curl ']
    pattern: ' (?:-u|--user) ++["'']?[^\s:"'']++:(?<secret>[^\s"''$][^\s"'']*+)'

# Secrets that only an earlier line gives away. `pattern` applies to the lines after one that matches `start`, until one
# matches `end` or `lines` have gone by. Other programs' lines may fall among them, and are left alone.
blocks:
  - keywords: [PRIVATE KEY]
    start: '-----BEGIN[A-Z0-9 ]{0,20}PRIVATE KEY(?!.*-----END)'
    end: '-----END'
    lines: 200
    pattern: '(?:(?<![^\s:"''>\]])(?<secret>[\w+/]{16,}+={0,2}+|[A-Za-z0-9+/]++={1,2}+)|^(?:\S*[\]:|] ?)?\s*+(?<secret>(?:[A-Za-z0-9+/]{4})++))(?:\\n|["'',\s\\])*+$'
  - keywords: ['name:', 'name":'] # an entry of a container's `env`, as kubectl prints it
    start: '(?i)\bname{{quote}}?: *+{{quote}}?{{name}}(?:\\n|["'',\s\\])*+(?:$|"stream")'
    lines: 1
    pattern: '(?i)\bvalue{{quote}}?: *+{{value}}'
