// Programs that run code, and programs that fetch or unpack it.
import { byName, setOf } from '../text';

export const SHELLS = setOf('sh bash zsh dash ksh ash mksh fish csh tcsh source .');

/** The others quote in their own ways, so that Bash's reading of their text proves nothing. */
export const READS_LIKE_BASH = setOf('sh bash zsh dash ash');

/** What a plain `sh` reads as more commands or a redirect. */
export const BASH_ONLY_SYNTAX = /\[\[\s|(?<!\$)\(\(|&>|\$['[]/;

/** Each with the option that takes code. */
export const INTERPRETERS = byName({
  'python pypy py': /^-[BIuEsSO]{0,4}c$/,
  'node tsx ts-node': /^(?:-e|-p|-pe|--eval|--print)$/,
  'perl ruby lua rscript osascript julia elixir groovy': /^-[a-zA-Z0-9]{0,6}[eE]$/,
  php: /^-r$/,
  'pwsh powershell': /^-c(?:ommand)?$/i,
});

export const DOWNLOADERS = `
  curl|wget|fetch|http|https|xh|aria2c|nc|ncat|socat|lynx|iwr|irm|invoke-webrequest|invoke-restmethod
  gh api|gist
  aws s3 cp
  gsutil cat`;

export const DECODERS = `
  base64|base32|basenc -d|-D|--decode
  xxd -r
  openssl enc|base64 -d
  rev|gunzip|zcat|uudecode`;

/** Calls in Python, JavaScript, Ruby, Perl and PHP. Those that end in `$` are tested on the text before a string. */
export const CODE_CALLS = {
  spawns:
    /\b(?:system|popen|Popen|exec(?:File)?(?:Sync)?|spawn(?:Sync)?|shell_exec|passthru|check_output|check_call|getoutput|subprocess\.(?:run|call))[ ([f]{1,4}$/,
  removesTree:
    /\b(?:rmtree|rm_rf|rm_r|remove_tree|remove_dir|removeSync|rimraf(?:\.sync)?|rmSync|rmdirSync|\.rm)[ (]{1,3}(?:[\w.]{1,30}\()?$/,
  /** Node's `rm` takes a tree only when told to. */
  removesOne: (call: string, code: string) =>
    /rmSync|rmdirSync|\.rm\(/.test(call) && !code.includes('recursive'),
  queries:
    /\b(?:execute(?:script|many)?|exec|query|raw|sql|text|run|do|\$executeRaw(?:Unsafe)?)[ (f]{1,3}(?:""|'')?$/,
  opens: /\b(?:open|read\w{0,12}|write\w{0,12}|file_(?:get|put)_contents|Path|dotenv_values|copy\w{0,8})\b/,
  writes: /\bwrite|file_put_contents|\bdump\(|, ?['"][wa]b?['"]/,
  evaluates: /(?<![.\w])(?:exec|eval)\b|new Function|\biex\b|Invoke-Expression/i,
  fetches:
    /urlopen|requests\.get|httpx\.get|\bfetch\(|Net::HTTP|URI\.open|LWP|file_get_contents\(.http|\b(?:iwr|irm)\b|DownloadString/i,
};
