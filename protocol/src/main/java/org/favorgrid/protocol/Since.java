package org.favorgrid.protocol;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a component that was added to a record after the record had been released. It comes last, and is an {@code
 * Optional}, which is empty when an older release sent the record or passed it on.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.RECORD_COMPONENT)
public @interface Since {
    /** The first version of the protocol that has it. */
    int value();
}
