package org.favorgrid.web.page;

/** Why a request was not served. */
public record ErrorPage(String error, String message) {}
