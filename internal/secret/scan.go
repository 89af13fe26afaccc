package secret

import (
	"slices"
	"strings"
	"sync"

	"grapnel/internal/base/lex"
	"grapnel/internal/base/text"
	"grapnel/internal/plan/program"
)

// A Finding is a secret's place in a text.
type Finding struct {
	Start, End int
	Name       string // of the variable that holds it, or of its kind; never any of the value
	Basis      Basis
}

// A Basis is why something is taken for a secret. A greater one is surer.
type Basis int

// The bases.
const (
	ByContext Basis = iota // it stands beside a secret name, or where a password goes
	ByFormat               // it is a provider's token, or a private key
	ByValue                // it stands in the user's files or environment
)

// A scanner finds secrets by their shape, in one pass over the words of a text.
type scanner struct {
	text string
	// eager also finds what is only placed as a secret would be, such as --password hunter.
	// That would garble a program's output, but does no harm to a record.
	eager bool
	found []Finding

	// Where each search may go on after a long candidate, so that time stays in line with the text.
	tokensFrom, valuesFrom, commandsFrom int
}

// longestRetry is the length of the longest rejected candidate within which another of its kind is sought.
const longestRetry = 200

// A lead is text that starts a word and may announce a secret. It has either a format or an option.
type lead struct {
	prefix string
	format *format
	option *passwordOption
}

// triggers holds what makes a word worth a closer look.
type triggers struct {
	leads    byPair[lead]   // by their first two bytes
	nameEnds byPair[string] // the words that secret names end in, by their last two letters
}

// byPair groups values by the first two bytes of a key, without case. Every word is looked up, for which a map
// is too slow, and every hook builds it, for which an array of the groups is too large.
type byPair[T any] struct {
	numbers [32 * 32]uint16 // of the groups, from 1
	groups  [][]T
}

func (b *byPair[T]) number(key string) *uint16 { return &b.numbers[int(key[0]&31)<<5|int(key[1]&31)] }

func (b *byPair[T]) add(key string, value T) {
	n := b.number(key)
	if *n == 0 {
		b.groups = append(b.groups, nil)
		*n = uint16(len(b.groups))
	}
	b.groups[*n-1] = append(b.groups[*n-1], value)
}

func (b *byPair[T]) get(key string) []T {
	if n := *b.number(key); n > 0 {
		return b.groups[n-1]
	}
	return nil
}

var allTriggers = sync.OnceValue(func() *triggers {
	t := new(triggers)
	add := func(l lead) { t.leads.add(l.prefix, l) }
	for i := range formats {
		for prefix := range strings.FieldsSeq(formats[i].prefixes) {
			add(lead{prefix: prefix, format: &formats[i]})
		}
	}
	for i, option := range program.PasswordOptions {
		for name := range option.Programs.All() {
			add(lead{prefix: name + " ", option: (*passwordOption)(&program.PasswordOptions[i])})
		}
	}
	const others text.Words = "value base data sig signature authorization bearer cookie by"
	for word := range (secretWords + " " + secretLastWords + " " + others).All() {
		t.nameEnds.add(word[len(word)-2:], word)
	}
	return t
})

// hintsAtSecret reports whether a word ends as a secret name does, but for its number.
func (t *triggers) hintsAtSecret(word string) bool {
	for word != "" && text.IsDigit(word[len(word)-1]) {
		word = word[:len(word)-1]
	}
	return len(word) >= 2 && slices.ContainsFunc(t.nameEnds.get(word[len(word)-2:]), func(end string) bool {
		return hasSuffixFold(word, end)
	})
}

func hasSuffixFold(s, suffix string) bool {
	return len(s) >= len(suffix) && strings.EqualFold(s[len(s)-len(suffix):], suffix)
}

// scan returns what is shaped like a secret. The findings may overlap, and are in no order.
func scan(input string, eager bool) []Finding {
	s, t := scanner{text: input, eager: eager}, allTriggers()
	name, joined, hinted := 0, false, false // the name that the word belongs to: a.b_c-d is one
	for i := 0; i < len(input); {
		if !isAlnum(input[i]) {
			i += escapeLength(input[i:])
			continue
		}
		end := i + lex.Span(input[i:], isAlnum)
		if !joined {
			name, hinted = i, false
		}
		if i+2 <= len(input) {
			s.readLeads(t.leads.get(input[i:]), i)
		}
		s.fixedContext(i, end)
		hinted = hinted || t.hintsAtSecret(input[i:end])
		joined = continuesName(input[end:])
		if !joined && hinted {
			s.named(name, end)
		}
		i = end
	}
	return s.found
}

func continuesName(rest string) bool {
	if strings.HasPrefix(rest, "__") {
		rest = rest[1:]
	}
	return len(rest) > 1 && strings.IndexByte("_-.", rest[0]) >= 0 && isAlnum(rest[1])
}

// escapeLength returns the length of the colour code or the escape that starts s, or else 1.
// Without it, the n of \n would hide the start of the next word.
func escapeLength(s string) int {
	switch {
	case len(s) < 3:
	case s[0] == '\\' && strings.IndexByte(`nrt\`, s[1]) >= 0:
		return 2
	case s[0] == '%' && isHex(s[1]) && isHex(s[2]):
		return 3
	case s[0] == '\x1b' && s[1] == '[':
		return min(len(s), 3+lex.Span(s[2:], func(c byte) bool { return text.IsDigit(c) || c == ';' }))
	}
	return 1
}

// add notes a value that stands at start, and is secret by its context.
func (s *scanner) add(name string, start int, value string) {
	s.found = append(s.found, Finding{start, start + len(value), name, ByContext})
}

// readLeads reads what follows those of the leads that stand at start.
func (s *scanner) readLeads(leads []lead, start int) {
	for _, l := range leads {
		switch {
		case !strings.HasPrefix(s.text[start:], l.prefix):
		case l.format != nil:
			s.token(l.format, l.prefix, start)
		default:
			s.command(l.option, start+len(l.prefix))
		}
	}
}

// fixedContext looks at the words that stand at a fixed place beside a secret.
func (s *scanner) fixedContext(start, end int) {
	word, rest := s.text[start:end], s.text[end:]
	switch {
	case word == "BEGIN":
		s.privateKey(start)
	case strings.HasPrefix(rest, "://"):
		s.address(end + len("://"))
	case strings.HasPrefix(rest, `:\/\/`):
		s.address(end + len(`:\/\/`))
	case strings.HasPrefix(rest, ":AA") && text.IsDigit(word[len(word)-1]): // after a bot's id
		s.token(&format{"telegram-token", "", 33, "_-"}, "AA", end+len(":"))
	case len(word) == 5 && strings.HasPrefix(s.text[end-1:], "Q~") && text.IsDigit(word[3]):
		s.token(&format{"azure-secret", "", 31, "_~.-"}, word+"~", start)
	case word == "tcp" && strings.HasPrefix(rest, "(") && strings.HasSuffix(s.text[:start], "@"):
		// Go's MySQL driver takes user:password@tcp(host).
		from := max(0, start-longestRetry)
		s.address(from + strings.LastIndexAny(s.text[from:start], " \t\n\"'`=") + 1)
	}
}

// address reads the credential in a URL, whose scheme ends at start.
func (s *scanner) address(start int) {
	rest := s.text[start:min(len(s.text), start+2*longestRetry)]
	from, to := urlPassword(rest)
	repeatsUser := from < to && rest[from:to] == rest[:from-1]
	if s.isPassword(rest[from:to]) && (s.eager || !repeatsUser) {
		s.add("password", start+from, rest[from:to])
	}
	if user := rest[:runOf(rest, "_-")]; len(user) >= 20 && isRandom(user) && isUser(rest[len(user):], from < to) {
		s.add("token", start, user)
	}
}

// isUser reports whether the text after a word of a URL makes that word a user whose name is the whole credential.
func isUser(rest string, hasPassword bool) bool {
	standsAlone := strings.HasPrefix(rest, "@") || strings.HasPrefix(rest, ":@")
	return standsAlone || hasPassword && strings.HasPrefix(rest, ":x")
}

// urlPassword returns the place of the password in what follows the :// of a URL. The place is empty if there is none.
func urlPassword(rest string) (start, end int) {
	if n := strings.IndexAny(rest, " \t\r\n\"'`"); n >= 0 {
		rest = rest[:n]
	}
	colon, at := strings.IndexByte(rest, ':'), strings.IndexByte(rest, '@')
	if colon < 0 || strings.ContainsAny(rest[:colon], "/?#[") {
		return 0, 0
	}
	if at < colon { // the user may be an e-mail address
		at = colon + strings.IndexByte(rest[colon:], '@')
	}
	if at < colon {
		return 0, 0
	}
	if port := rest[colon+1 : at]; strings.IndexAny(port, "/?,;)") == lex.Span(port, text.IsDigit) {
		return 0, 0
	}
	host := rest[at:]
	if n := strings.IndexAny(host, "/?,"); n >= 0 {
		host = host[:n]
	}
	return colon + 1, at + strings.LastIndexByte(host, '@') // people do leave an @ in a password unescaped
}

// isPassword judges a value that stands where only a password can, so that it need not look random.
func (s *scanner) isPassword(value string) bool {
	if s.eager {
		return value != "" && !isReference(value)
	}
	return len(value) >= 4 && !isStockPassword(value)
}
