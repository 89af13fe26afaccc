package secret

import (
	"strings"
	"sync"

	"grapnel/internal/text"
)

// A Finding is a secret's place in a text.
type Finding struct {
	Start, End int
	Name       string // of the variable that holds it, or of its kind; never any of the value
	Known      bool   // it is a value from the user's files or environment, and not only shaped like a secret
}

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

// A lead is text that starts a word and may announce a secret.
type lead struct {
	prefix  string
	format  *format
	program *program
}

// triggers holds what makes a word worth a closer look.
type triggers struct {
	leads    map[string][]lead // by their first three bytes
	nameEnds map[[2]byte]bool  // the last two letters of the words that secret names end in
}

var allTriggers = sync.OnceValue(func() triggers {
	t := triggers{map[string][]lead{}, map[[2]byte]bool{}}
	for i := range formats {
		for prefix := range strings.FieldsSeq(formats[i].prefixes) {
			t.leads[prefix[:3]] = append(t.leads[prefix[:3]], lead{prefix: prefix, format: &formats[i]})
		}
	}
	for i := range programs {
		for name := range programs[i].names.All() {
			prefix := name + " "
			t.leads[prefix[:3]] = append(t.leads[prefix[:3]], lead{prefix: prefix, program: &programs[i]})
		}
	}
	const others text.Words = "value base data sig signature authorization bearer cookie by"
	for word := range (secretWords + " " + secretLastWords + " " + others).All() {
		t.nameEnds[lastTwo(word)] = true
	}
	return t
})

func lastTwo(word string) [2]byte { return [2]byte{word[len(word)-2] | 0x20, word[len(word)-1] | 0x20} }

// scan returns what is shaped like a secret. The findings may overlap, and are in no order.
func scan(input string, eager bool) []Finding {
	s, t := scanner{text: input, eager: eager}, allTriggers()
	name, joined, hinted := 0, false, false // the name that the word belongs to: a.b_c-d is one
	for i := 0; i < len(input); {
		if !isAlnum(input[i]) {
			i += escapeLength(input[i:])
			continue
		}
		end := i + span(input[i:], isAlnum)
		if !joined {
			name, hinted = i, false
		}
		if i+3 <= len(input) {
			s.follow(t.leads[input[i:i+3]], i)
		}
		s.landmark(i, end)
		if word := strings.TrimRight(input[i:end], "0123456789"); len(word) >= 2 && !hinted {
			hinted = t.nameEnds[lastTwo(word)]
		}
		if joined = continuesName(input[end:]); !joined && hinted {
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
	return len(rest) > 1 && (rest[0] == '_' || rest[0] == '-' || rest[0] == '.') && isAlnum(rest[1])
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
		return min(len(s), 3+span(s[2:], func(c byte) bool { return isDigit(c) || c == ';' }))
	}
	return 1
}

func (s *scanner) add(name string, start, end int) {
	s.found = append(s.found, Finding{Start: start, End: end, Name: name})
}

func (s *scanner) follow(leads []lead, start int) {
	for _, l := range leads {
		switch {
		case !strings.HasPrefix(s.text[start:], l.prefix):
		case l.format != nil:
			s.token(l.format, l.prefix, start)
		default:
			s.command(l.program, start+len(l.prefix))
		}
	}
}

// landmark looks at the words that stand at a fixed place beside a secret.
func (s *scanner) landmark(start, end int) {
	word, rest := s.text[start:end], s.text[end:]
	switch {
	case word == "BEGIN":
		s.privateKey(start)
	case strings.HasPrefix(rest, "://"):
		s.address(end + len("://"))
	case strings.HasPrefix(rest, `:\/\/`):
		s.address(end + len(`:\/\/`))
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
	if from < to && s.isPassword(rest[from:to]) && (s.eager || rest[from:to] != rest[:from-1]) {
		s.add("password", start+from, start+to)
	}
	if user := rest[:runOf(rest, "_-")]; len(user) >= 20 && isRandom(user) && isUser(rest[len(user):], from < to) {
		s.add("token", start, start+len(user))
	}
}

func isUser(rest string, hasPassword bool) bool {
	return strings.HasPrefix(rest, "@") || strings.HasPrefix(rest, ":@") || hasPassword && strings.HasPrefix(rest, ":x")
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
	if port := rest[colon+1 : at]; strings.IndexAny(port, "/?,;)") == span(port, isDigit) {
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
	stem := strings.TrimRight(value, "0123456789!")
	isStockWithNumber := stem != "" && len(value)-len(stem) <= 4 && isPlaceholder(stem)
	return len(value) >= 4 && !isStockWithNumber && !isPlaceholder(value) && !isMadeUp(value)
}
