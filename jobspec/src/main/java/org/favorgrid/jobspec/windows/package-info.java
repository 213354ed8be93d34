/** What a task for Windows is made of: command lines, quoting under cmd and PowerShell, and the names that files can have. */
@NullMarked
package org.favorgrid.jobspec.windows;

import org.jspecify.annotations.NullMarked;
