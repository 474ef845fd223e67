// What takes a command out of the readers, whichever of its subcommands it is.

/**
 * Global options that write a file, run a program, or send the user's login to another server. Unlike a bar among the
 * readers, these let `kubectl logs "$POD"` pass: an earlier call set that variable, if any did.
 */
export const GLOBAL_BARS = `
  kubectl|helm|flux|velero|istioctl !--profile-output|--log-file|--log-dir|--cache-dir|--kuberc|--repository-cache
  kubectl|flux !-s|--server|--insecure-skip-tls-verify
  helm !--kube-apiserver|--repo
  istioctl !-c
  argocd !--server|--config
  docker|docker-compose !--runtime*|--conmon|--*-profile|--hooks-dir|--module|--root|--runroot|--tmpdir|--out|--podman-*|--*-cmd-path
  pulumi !--tracing|--profiling
  aws !--endpoint-url|--save-as
  gcloud !--flags-file
  doctl !-u|--api-url|-c|--config
  bq !--api|--apilog|--bigqueryrc|--flagfile|--discovery_file|--proxy*
  vault|nomad|consul !-address|-http-addr
  vercel !--api
  holdpoint !--url
  gh|glab !--hostname
  conda|mamba|gem !--config-file|--rc-file
  cargo !--index`;

/** They contact a host that their arguments name, so data in an argument leaves the machine. */
export const NAMES_A_HOST = `
  dig|nslookup|host|whois|ping|traceroute|tracepath|getent|resolvectl|pg_isready|redis-cli|ffprobe|mediainfo|identify
  skopeo|crane|xmllint|svn|rpm|lsof|ss|supervisorctl|kafka-topics|kafka-topics.sh|kafka-consumer-groups|kafka-consumer-groups.sh
  git ls-remote|remote
  npm|pnpm|yarn view|info|show
  go list|doc|mod
  gem|conda|mamba list|info|search
  gh|glab -R|--repo
  gh|glab repo|pr|mr|issue
  helm show
  docker search|manifest
  docker|systemctl|timedatectl|hostnamectl|loginctl|systemd-analyze -H|--host`;
