package org.favorgrid.web.page;

/** The page that says why a request was not served. */
public record ErrorPage(String error, String message) {}
