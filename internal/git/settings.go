package git

import (
	"context"
	"strings"
)

// Alias returns the expansion of an alias, or "".
func (r Repo) Alias(ctx context.Context, name string) string {
	alias, _ := r.line(ctx, "config", "--get", "alias."+name) // fails if there is none
	return alias
}

// RemoteURLs returns the addresses of the remotes, for fetching and for pushing.
func (r Repo) RemoteURLs(ctx context.Context) (urls []string) {
	settings, _ := r.lines(ctx, "config", "--get-regexp", `^remote\..*\.(push)?url$`) // fails if there are none
	for _, setting := range settings {
		_, url, _ := strings.Cut(setting, " ")
		urls = append(urls, url)
	}
	return urls
}
