package org.favorgrid.base.windows;

import com.sun.jna.platform.win32.Advapi32Util;
import com.sun.jna.platform.win32.Kernel32;
import com.sun.jna.platform.win32.Kernel32Util;
import com.sun.jna.platform.win32.KnownFolders;
import com.sun.jna.platform.win32.Shell32Util;
import com.sun.jna.platform.win32.WinBase;
import com.sun.jna.platform.win32.WinReg;
import com.sun.jna.ptr.IntByReference;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** Facts about the Windows machine that any account may ask for. */
public final class WindowsMachine {
    /** What the machine runs on. */
    public enum Power {
        NO_BATTERY,
        MAINS,
        BATTERY
    }

    /** The name of the worker's service, and of its account. */
    public static final String SERVICE = "favor-worker";

    /** The system property that is true in the service's own process. */
    public static final String IN_SERVICE = "favor.service";

    /** The BatteryFlag of a machine that has none. */
    private static final int NO_SYSTEM_BATTERY = 128;

    private WindowsMachine() {}

    public static String hostName() {
        var name = new char[256];
        var length = new IntByReference(name.length);
        return Kernel32.INSTANCE.GetComputerNameEx(WinBase.COMPUTER_NAME_FORMAT.ComputerNameDnsHostname, name, length)
                ? new String(name, 0, length.getValue())
                : Kernel32Util.getComputerName();
    }

    /** Returns the number that Windows got when it was installed, and that Sysprep renews in each copy of a disk. */
    public static String installationId() {
        String key = "SOFTWARE\\Microsoft\\Cryptography";
        return Advapi32Util.registryValueExists(WinReg.HKEY_LOCAL_MACHINE, key, "MachineGuid")
                ? Advapi32Util.registryGetStringValue(WinReg.HKEY_LOCAL_MACHINE, key, "MachineGuid")
                : "";
    }

    public static long uptimeMillis() {
        return Kernel32.INSTANCE.GetTickCount64();
    }

    /** Returns the time that all processors together have worked. */
    public static long busyMillis() throws IOException {
        var idle = new WinBase.FILETIME();
        var kernel = new WinBase.FILETIME();
        var user = new WinBase.FILETIME();
        Win32.check(Kernel32.INSTANCE.GetSystemTimes(idle, kernel, user), "cannot read the processors' times");
        // The kernel's time includes the idle time.
        return (ticks(kernel) - ticks(idle) + ticks(user)) / Win32.TICKS_PER_MILLI;
    }

    /** Returns the memory that programs could have without paging. */
    public static long availableBytes() throws IOException {
        var status = new WinBase.MEMORYSTATUSEX();
        Win32.check(Kernel32.INSTANCE.GlobalMemoryStatusEx(status), "cannot read the free memory");
        return status.ullAvailPhys.longValue();
    }

    /**
     * Returns the SIDs of the people who are signed in, by their loaded profiles. Listing sessions would take a permission that a service's
     * own account need not have.
     */
    public static List<String> signedIn() {
        // Local and domain accounts, and those of Entra ID.
        return Arrays.stream(Advapi32Util.registryGetKeys(WinReg.HKEY_USERS))
                .filter(name -> name.matches("S-1-(5-21|12-1)(-[0-9]+)+"))
                .toList();
    }

    public static Power power() throws IOException {
        // SYSTEM_POWER_STATUS begins with ACLineStatus, which is zero off the mains, and BatteryFlag.
        var status = new byte[12];
        Win32.check(Win32.KERNEL.GetSystemPowerStatus(status), "cannot read the power supply");
        if (status[0] == 0) {
            return Power.BATTERY;
        }
        return (status[1] & NO_SYSTEM_BATTERY) != 0 ? Power.NO_BATTERY : Power.MAINS;
    }

    /** Keeps the machine from sleeping when it is idle, until this thread says otherwise or ends. The screen may still go dark. */
    public static void stayAwake(boolean wanted) {
        Kernel32.INSTANCE.SetThreadExecutionState(WinBase.ES_CONTINUOUS | (wanted ? WinBase.ES_SYSTEM_REQUIRED : 0));
    }

    public static boolean hasService() {
        return Advapi32Util.registryKeyExists(
                WinReg.HKEY_LOCAL_MACHINE, "SYSTEM\\CurrentControlSet\\Services\\" + SERVICE);
    }

    /** Returns the FAVOR_HOME of the service. */
    public static Path serviceHome() {
        return Path.of(Shell32Util.getKnownFolderPath(KnownFolders.FOLDERID_ProgramData), "FavorGrid");
    }

    /** Returns the folder of installed programs, which only administrators can change. */
    public static Path programFiles() {
        return Path.of(Shell32Util.getKnownFolderPath(KnownFolders.FOLDERID_ProgramFiles));
    }

    private static long ticks(WinBase.FILETIME time) {
        return ((long) time.dwHighDateTime << Integer.SIZE) | Integer.toUnsignedLong(time.dwLowDateTime);
    }
}
