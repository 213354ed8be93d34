package org.favorgrid.base.windows;

import com.sun.jna.Native;
import com.sun.jna.platform.win32.Advapi32;
import com.sun.jna.platform.win32.Advapi32Util;
import com.sun.jna.platform.win32.Kernel32;
import com.sun.jna.platform.win32.Win32Exception;
import com.sun.jna.platform.win32.WinBase.SECURITY_ATTRIBUTES;
import com.sun.jna.platform.win32.WinError;
import com.sun.jna.platform.win32.WinNT;
import com.sun.jna.platform.win32.WinNT.HANDLE;
import com.sun.jna.ptr.PointerByReference;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** This process's account, and the access lists of files. Accounts are named by their SIDs, and lists are written in SDDL. */
public final class WindowsSecurity {
    private static final String SYSTEM = "S-1-5-18";
    private static final String ADMINISTRATORS = "S-1-5-32-544";

    /** The start of a list that inherits nothing, and gives a folder with all in it to the system and the administrators. */
    public static final String FOR_ADMINISTRATORS = "D:P(A;OICI;FA;;;SY)(A;OICI;FA;;;BA)";

    private static final int SDDL_REVISION = 1;

    private static final HANDLE TOKEN = openToken();
    private static final String ACCOUNT = Advapi32Util.getTokenAccount(TOKEN).sidString;

    /** A call that makes something under an access list. */
    public interface Creation<T> {
        T create(SECURITY_ATTRIBUTES security) throws IOException;
    }

    private WindowsSecurity() {}

    public static String account() {
        return ACCOUNT;
    }

    static HANDLE token() {
        return TOKEN;
    }

    /** Administrators may enter, since they could not otherwise pause a worker that runs as a service. */
    public static Path createPrivateFolders(Path folder) throws IOException {
        Path parent = folder.toAbsolutePath().getParent();
        if (parent != null && !Files.isDirectory(folder)) {
            createPrivateFolders(parent);
            createFolder(folder, FOR_ADMINISTRATORS + "(A;OICI;FA;;;" + ACCOUNT + ")");
        }
        return folder;
    }

    /** Makes a folder, unless there is one. */
    public static void createFolder(Path folder, String sddl) throws IOException {
        with(sddl, security -> {
            if (!Kernel32.INSTANCE.CreateDirectory(Win32.longPath(folder), security)) {
                int error = Native.getLastError();
                if (error == WinError.ERROR_ACCESS_DENIED) {
                    throw new AccessDeniedException(folder.toString());
                }
                Win32.check(error == WinError.ERROR_ALREADY_EXISTS && Files.isDirectory(folder), folder.toString());
            }
            return folder;
        });
    }

    /** Makes a file that only this account may open. An administrator would first have to take it over. */
    public static Path createPrivateFile(Path file) throws IOException {
        Win32.close(with(
                "D:P(A;;FA;;;" + ACCOUNT + ")",
                security -> Win32.checked(
                        Kernel32.INSTANCE.CreateFile(
                                Win32.longPath(file),
                                WinNT.GENERIC_WRITE,
                                0,
                                security,
                                WinNT.CREATE_NEW,
                                WinNT.FILE_ATTRIBUTE_NORMAL,
                                null),
                        file.toString())));
        return file;
    }

    /** Whether it is open to nobody but this account, the system and the administrators. */
    public static boolean isPrivate(Path path) throws IOException {
        return isOnlyFor(path, ACCOUNT);
    }

    /** The same, with one more account. Its owner counts, who may change the list. Without a list, as on FAT, anyone is admitted. */
    public static boolean isOnlyFor(Path path, String account) throws IOException {
        List<String> trusted = List.of(account, ACCOUNT, SYSTEM, ADMINISTRATORS);
        WinNT.SECURITY_DESCRIPTOR_RELATIVE descriptor = descriptor(path);
        WinNT.PSID owner = descriptor.getOwner();
        WinNT.ACL list = descriptor.getDiscretionaryACL();
        return owner != null
                && trusted.contains(owner.getSidString())
                && list != null
                && Arrays.stream(list.getACEs())
                        .allMatch(entry -> !(entry instanceof WinNT.ACCESS_ALLOWED_ACE allowed)
                                || trusted.contains(allowed.getSidString()));
    }

    public static <T> T with(String sddl, Creation<T> creation) throws IOException {
        var descriptor = new PointerByReference();
        Win32.check(
                Win32.SECURITY.ConvertStringSecurityDescriptorToSecurityDescriptor(
                        sddl, SDDL_REVISION, descriptor, null),
                "cannot make an access list");
        try {
            var security = new SECURITY_ATTRIBUTES();
            security.lpSecurityDescriptor = descriptor.getValue();
            return creation.create(security);
        } finally {
            Kernel32.INSTANCE.LocalFree(descriptor.getValue());
        }
    }

    private static WinNT.SECURITY_DESCRIPTOR_RELATIVE descriptor(Path path) throws IOException {
        try {
            return Advapi32Util.getFileSecurityDescriptor(path.toFile(), false);
        } catch (Win32Exception e) {
            throw new IOException(path + ": " + e.getMessage(), e);
        }
    }

    private static HANDLE openToken() {
        var token = new WinNT.HANDLEByReference();
        if (!Advapi32.INSTANCE.OpenProcessToken(
                Kernel32.INSTANCE.GetCurrentProcess(),
                WinNT.TOKEN_QUERY | WinNT.TOKEN_DUPLICATE | WinNT.TOKEN_IMPERSONATE,
                token)) {
            throw new Win32Exception(Native.getLastError());
        }
        return token.getValue();
    }
}
