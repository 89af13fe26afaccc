package dbdriver

import (
	"net/netip"
	"strings"
)

// parseLsof reads what `lsof -Fpcdn` prints: a line for each field, after a letter that names it.
func parseLsof(out string) (found []listener) {
	fields := map[byte]string{}
	for line := range strings.Lines(out) {
		fields[line[0]] = strings.TrimSpace(line[1:])
		if line[0] != 'n' {
			continue
		}
		bound, _ := netip.ParseAddrPort(strings.Replace(fields['n'], "*", "0.0.0.0", 1)) // a path has no address
		program := fields['c']
		found = append(found, listener{bound.Addr(), fields['p'] + fields['d'], func() []string { return []string{program} }})
	}
	return found
}

// parseNetstat reads what Windows' `netstat -ano` prints. Its words are translated, so a listener is told by its peer.
func parseNetstat(out string, port int, programOf func(pid int) string) (found []listener) {
	for line := range strings.Lines(out) {
		fields := strings.Fields(line)
		if len(fields) < 5 || fields[0] != "TCP" || !strings.HasSuffix(fields[2], ":0") {
			continue
		}
		if bound, err := netip.ParseAddrPort(fields[1]); err == nil && int(bound.Port()) == port {
			pid := fields[len(fields)-1]
			program := programOf(int(number(pid)))
			found = append(found, listener{bound.Addr(), pid + program, func() []string { return []string{program} }})
		}
	}
	return found
}
