package link

import (
	"grapnel/internal/base/fspath"
	"grapnel/internal/base/text"
)

// header starts every link, whatever its format.
const header = "#!/bin/sh\n# A link to Grapnel that survives updates."

// whereFlag has a link print the plugin's root, or nothing, in place of starting it.
const whereFlag = "--link-target"

// script returns a link's text. A hook's link runs on every tool call, so it uses the shell's builtins alone.
func script(root string, program Program) string {
	candidates := text.Quote(root)
	if isVersioned(root) {
		candidates = text.Quote(fspath.Dir(root)) + "/*"
	}
	s := header + " Format 1.\nprogram=" + string(program) + "\nroot=\nfor dir in " + candidates + "; do" + newest
	if program == Hook {
		return s + start + hookIsGone
	}
	return s + ofSession + start + cliIsGone
}

const newest = `
	# Claude Code marks a version that it has replaced or uninstalled, and deletes it weeks later.
	[ -x "$dir/bin/$program" ] && [ ! -e "$dir/.orphaned_at" ] || continue
	if [ -z "$root" ] || [ "$dir/.claude-plugin/plugin.json" -nt "$root/.claude-plugin/plugin.json" ]; then
		root=$dir
	fi
done
`

const ofSession = `
# A session puts its own plugin last on PATH. That copy comes first, since it matches the session's hooks.
rest=$PATH:
while [ -n "$rest" ]; do
	dir=${rest%%:*} rest=${rest#*:}
	case $dir in /*/bin)
		[ -f "${dir%/bin}/.claude-plugin/plugin.json" ] && [ -x "$dir/grapnel-hook" ] && root=${dir%/bin} ;;
	esac
done
`

const start = `
if [ "${1-}" = ` + whereFlag + ` ]; then
	printf '%s\n' "$root"
	exit 0
fi
[ -z "$root" ] || exec "$root/bin/$program" "$@"
`

const cliIsGone = `
echo 'grapnel: the plugin that this link led to has been uninstalled or moved.' >&2
printf '%s\n' "Install it again and run /grapnel:link in Claude Code, or delete $0" >&2
exit 1
`

// What an agent should make of this differs, so the command in its settings decides.
const hookIsGone = `
echo 'Grapnel is off: its plugin has been uninstalled or moved. Install it, and run grapnel install again.' >&2
exit 1
`
