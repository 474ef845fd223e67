// Folders, as a person writes them: `~` is the home folder.
import { setOf } from '../../text';

export const SCRATCH = /^(?:\/private)?\/(?:tmp|var\/tmp|var\/folders\/[^/]{1,64}\/[^/]{1,64}\/T)(?:\/|$)/;

export const AGENT_NOTES =
  /^~\/\.(?:claude\/(?:plans|todos|tasks|projects\/[^/]{1,400}\/memory)|codex\/memories|copilot\/session-state|cursor\/plans|(?:gemini|qwen)\/tmp\/[^/]{1,200}\/(?:[^/]{1,64}\/)?(?:plans|memory)|local\/share\/opencode\/plans)(?:\/|$)/;

/** An agent reads these to do its work, but writing them would change what it does. */
export const AGENT_MANUALS =
  /^~\/\.(?:(?:claude|codex|copilot|cursor|gemini|qwen|agents|config\/opencode)\/(?:skills|plugins|commands|agents|prompts|rules|[A-Z]{1,12}\.md)|claude\/projects\/[^/]{1,400}\/[^/]{1,64}\/tool-results|gemini\/tmp\/[^/]{1,200}\/tool-outputs|local\/share\/opencode\/tool-output)(?:\/|$)/;

/** A grant for one of these would be for nearly everything. */
export const TOO_WIDE =
  /^(?:~|\/|\/(?:home|Users)(?:\/[^/]{1,64})?|\/(?:root|private|var|mnt|Volumes|[a-zA-Z]:))$/;

/** Where package managers keep other people's source code. */
export const LIBRARY_STORE =
  /^.{0,400}?\/(?:\.cargo\/(?:registry|git)|\.rustup|pkg\/mod|\.m2\/repository|\.gradle\/caches|\.nuget\/packages|\.bun\/install|\.pub-cache|(?:site|dist)-packages|node_modules|gems)(?=\/|$)|^\/usr\/(?:local\/)?(?:include|share|lib|go)(?=\/|$)/;

/** Hooks, pipelines and agents' settings, beyond those that `file.*` knows. */
export const RUNS_CODE = new RegExp(
  `/(?:${[
    '\\.(?:qwen|copilot|windsurf|kiro|direnv|forgejo|gitea|woodpecker|lefthook)',
    '\\.?(?:lefthook(?:-local)?|pre-commit-config|travis|drone|woodpecker|(?:azure|bitbucket)-pipelines)\\.(?:ya?ml|toml|json)',
    '\\.lintstagedrc[\\w.]{0,9}|opencode\\.jsonc',
  ].join('|')})(?:/|$)`,
  'i',
);

/** Protected, but deleting them makes nothing run. */
export const INSTALLED = setOf('node_modules .venv');

export const NO_FILE = /^\/dev\/(?:null|zero|u?random|std(?:in|out|err)|tty|fd\/\d)$|^-$|^[<>]\(/;
