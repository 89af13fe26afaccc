package fspath

import (
	"os"

	"golang.org/x/sys/windows"
)

// information is zero if the file cannot be opened.
func information(p string) (info windows.ByHandleFileInformation) {
	if file, err := os.Open(p); err == nil {
		defer file.Close()
		_ = windows.GetFileInformationByHandle(windows.Handle(file.Fd()), &info)
	}
	return info
}

func numberOf(info windows.ByHandleFileInformation) uint64 {
	return uint64(info.FileIndexHigh)<<32 | uint64(info.FileIndexLow)
}

func numberAndBirth(p string) (number uint64, born int64) {
	info := information(p)
	if info == (windows.ByHandleFileInformation{}) {
		return 0, 0
	}
	return numberOf(info), info.CreationTime.Nanoseconds()
}

// Inode returns the number of a file on its disk, and how many hard links it has. Both are 0 if nothing is at p.
func Inode(p string) (number, links uint64) {
	info := information(p)
	return numberOf(info), uint64(info.NumberOfLinks)
}

// MayBeForeign reports whether p belongs to another user, or whether that cannot be ruled out.
func MayBeForeign(p string) bool {
	security, err := windows.GetNamedSecurityInfo(p, windows.SE_FILE_OBJECT, windows.OWNER_SECURITY_INFORMATION)
	if err != nil {
		return true
	}
	owner, _, err := security.Owner()
	if err != nil || owner == nil {
		return true
	}
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	return err != nil || !owner.Equals(user.User.Sid)
}
