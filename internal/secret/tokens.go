package secret

import "strings"

// A format is how one provider's credentials look: a prefix, and then a body.
type format struct {
	name     string
	prefixes string // separated by spaces; one that is an address stays in view
	shortest int    // body
	extra    string // what the body may have beside letters and digits
}

var formats = [...]format{
	{"1password-token", "ops_eyJ", 60, "+/=_-"},
	{"age-key", "AGE-SECRET-KEY-1", 58, ""},
	{"alibaba-key", "LTAI", 20, ""},
	{"anthropic-key", "sk-ant-", 32, "_-"},
	{"artifactory-key", "AKCp", 60, ""},
	{"atlassian-token", "ATATT3 ATCTT3", 60, "_=-"},
	{"aws-key", "AKIA ASIA", 16, ""},
	{"bedrock-key", "ABSK bedrock-api-key-", 100, "+/="},
	{"brevo-key", "xkeysib- xsmtpsib-", 64, "-"},
	{"buildkite-token", "bkua_", 40, ""},
	{"circleci-token", "CCIPAT_ CCIPRJ_", 40, "_"},
	{"databricks-token", "dapi", 32, ""},
	{"digitalocean-token", "dop_v1_ doo_v1_ dor_v1_", 64, ""},
	{"discord-webhook", "discord.com/api/webhooks/ discordapp.com/api/webhooks/", 60, "/_-"},
	{"docker-token", "dckr_pat_ dckr_oat_", 24, "_-"},
	{"doppler-token", "dp.pt. dp.st. dp.sa. dp.ct.", 40, "._-"},
	{"dynatrace-token", "dt0c01.", 80, "."},
	{"facebook-token", "EAAM EAAC EAAG", 100, ""},
	{"figma-token", "figd_", 36, "_-"},
	{"fly-token", "fo1_ fm1r_ fm1a_ fm2_", 40, "+/=_-"},
	{"github-token", "ghp_ gho_ ghu_ ghr_", 30, ""},
	{"github-token", "ghs_ github_pat_", 30, "_.-"},
	{"gitlab-token", "glpat- gloas- gldt- glrt- glrtr- glcbt- glptt- glft- glimt- glagent- glsoat- glffct-", 20, "_.-"},
	{"google-key", "AIza", 35, "_-"},
	{"google-secret", "GOCSPX-", 24, "_-"},
	{"google-token", "ya29.", 30, "_.-"},
	{"grafana-token", "glsa_ glc_", 32, "+/=_"},
	{"groq-key", "gsk_", 40, ""},
	{"heroku-key", "HRKU-", 36, "_-"},
	{"huggingface-token", "hf_ api_org_", 30, ""},
	{"jwt", "eyJ", 40, "_.-"},
	{"langsmith-key", "lsv2_pt_ lsv2_sk_", 32, "_"},
	{"linear-key", "lin_api_ lin_oauth_", 32, ""},
	{"netlify-token", "nfp_", 32, ""},
	{"newrelic-key", "NRAK-", 27, ""},
	{"notion-token", "ntn_", 40, ""},
	{"npm-token", "npm_", 36, ""},
	{"openshift-token", "sha256~", 43, "_-"},
	{"perplexity-key", "pplx-", 40, ""},
	{"pinecone-key", "pcsk_", 40, "_"},
	{"planetscale-token", "pscale_tkn_ pscale_pw_ pscale_oauth_", 32, "_.=-"},
	{"postman-key", "PMAK-", 50, "-"},
	{"prefect-key", "pnu_ pnb_", 36, ""},
	{"pulumi-token", "pul-", 40, ""},
	{"pypi-token", "pypi-", 50, "_-"},
	{"replicate-token", "r8_", 37, ""},
	{"resend-key", "re_", 33, "_"},
	{"rubygems-key", "rubygems_", 48, ""},
	{"sendgrid-key", "SG.", 60, "_.-"},
	{"sentry-token", "sntrys_ sntryu_", 60, "+/=_"},
	{"shopify-token", "shpat_ shpca_ shppa_ shpss_", 32, ""},
	{"slack-token", "xoxb- xoxp- xoxa- xoxr- xoxs- xoxc- xoxe- xoxe. xapp-", 20, ".-"},
	{"slack-webhook", "hooks.slack.com/services/ hooks.slack.com/workflows/ hooks.slack.com/triggers/", 24, "/"},
	{"sourcegraph-token", "sgp_", 40, "_"},
	{"square-token", "sq0atp- sq0csp-", 22, "_-"},
	{"stripe-key", "sk_live_ sk_test_ rk_live_ rk_test_", 20, ""},
	{"supabase-key", "sbp_ sb_secret_", 30, "_-"},
	{"tailscale-key", "tskey-", 30, "-"},
	{"teams-webhook", "office.com/webhookb2/", 60, "@/-"},
	{"terraform-token", "atlasv1.", 60, "_=-"},
	{"vault-token", "hvs. hvb. hvr.", 24, "_-"},
	{"webhook-secret", "whsec_", 24, "+/="},
	{"xai-key", "xai-", 60, ""},
	{"api-key", "sk-", 32, "_-"}, // OpenAI's, and those of the many that follow it
}

// token reads a credential of a format, whose prefix stands at start.
func (s *scanner) token(f *format, prefix string, start int) {
	from := start + len(prefix)
	if start < s.tokensFrom {
		return
	}
	body := strings.TrimRight(s.text[from:from+runOf(s.text[from:], f.extra)], ".-")
	if len(body) > longestRetry {
		s.tokensFrom = from + len(body)
	}
	isLong := len(body) >= f.shortest || s.eager && len(body) >= 16
	if !isLong || !s.isBody(prefix, body, start) {
		return
	}
	if strings.Contains(prefix, "/") {
		start = from
	}
	basis := ByFormat
	if f.name == "jwt" { // anyone can make one, and tests do
		basis = ByContext
	}
	s.found = append(s.found, Finding{start, from + len(body), f.name, basis})
}

// isBody tells a token's body from an example, from a name that starts alike, and from a piece of encoded data.
func (s *scanner) isBody(prefix, body string, start int) bool {
	switch {
	case prefix == "eyJ": // any JSON in base64 starts so
		return strings.Count(body, ".") >= 2
	case runOf(prefix, "") == len(prefix) && s.inBase64(start):
		return false
	case prefix == "AKIA", prefix == "ASIA": // too short to be judged by its letters
		return len(body) == 16 && body == strings.ToUpper(body) && !isMadeUp(body)
	case s.eager && hasDigit(body) && longestPiece(body) >= 16:
		return true
	}
	return !isMadeUp(body) && wordShare(body) <= 85 && longestPiece(body) >= 8
}

// inBase64 reports whether the word at i goes on from a long run of base64.
func (s *scanner) inBase64(i int) bool {
	const enough = 24
	return i >= enough && runOf(s.text[i-enough:i], "+/") == enough
}

// privateKey reads the lines of a key whose header has the word BEGIN at start. Whatever
// stands between them, such as line numbers or the marks of a diff, stays in view.
func (s *scanner) privateKey(start int) {
	const shortestLine, widestGap = 32, 300
	header, _, closed := strings.Cut(s.text[start:min(start+64, len(s.text))], "-----")
	if !closed || !strings.Contains(header, "PRIVATE KEY") {
		return
	}
	afterHeader := start + len(header)
	for i, last := afterHeader, afterHeader; i < len(s.text) && i-last < widestGap; {
		rest := s.text[i:]
		if !isAlnum(rest[0]) && rest[0] != '/' {
			i += escapeLength(rest)
			continue
		}
		line := rest[:runOf(rest, "+/=")]
		if line == "END" || line == "BEGIN" {
			return
		}
		isLast := last > afterHeader && len(line)%4 == 0 && endsKey(rest[len(line):])
		isFull := len(line) >= shortestLine && wordShare(line) <= 85 && !isExample(line)
		if isLast || isFull {
			s.found = append(s.found, Finding{i, i + len(line), "private-key", ByFormat})
			last = i + len(line)
		}
		i += len(line)
	}
}

// endsKey reports whether the text after a word is the end of its line, and then a key's last line.
func endsKey(rest string) bool {
	before, _, found := strings.Cut(rest[:min(len(rest), 120)], "-----END")
	breaks := strings.Count(before, "\n") + strings.Count(before, `\n`)
	endsLine := breaks == 1 && strings.IndexByte("\r\n\\\"'", rest[0]) >= 0
	return found && (endsLine || strings.TrimSpace(before) == "")
}
